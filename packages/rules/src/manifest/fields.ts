import type { RuleTable } from '../rule-table.ts';

/** Fields that are missing, misspelt or wrongly filled in. */
export const fieldTexts = {
  'missing-field': [
    'error',
    'A required field is missing',
    'The host refuses the package, or drops the part that lacks the field.',
    'Add the field.',
  ],
  'wrong-type': [
    'error',
    'A field has the wrong type',
    'Hosts parse manifests into fixed types. A string where a list belongs makes one refuse the package and another ignore the field.',
    'Give the field the type that the message names.',
  ],
  'invalid-value': [
    'error',
    'A field has a value that is not allowed',
    'The host or registry accepts only certain values here.',
    'Use a value that the message allows.',
  ],
  'invalid-name': [
    'error',
    'A name is not allowed',
    'Names become folder names, commands and tool prefixes, so hosts and directories restrict them.',
    'Use lower-case letters, digits and hyphens.',
  ],
  'name-mismatch': [
    'error',
    'A plugin and its marketplace entry have different names',
    'Codex refuses to install a plugin under any name but its own.',
    'Use one name in the manifest and in the marketplace.',
  ],
  'duplicate-name': [
    'error',
    'Two parts have the same name',
    'The host keeps one and hides the other.',
    'Rename or remove one of them.',
  ],
  'unknown-key': [
    'warning',
    'A key is misspelt or unknown',
    'Most hosts ignore a key that they do not know, so a misspelt setting silently has no effect. A few refuse the whole file.',
    'Correct the spelling, or remove the key.',
  ],
  'ignored-field': [
    'warning',
    'The host ignores a setting or a part',
    'It looks as if it works, and may work in another host, but here it has no effect.',
    'Remove it, or use what this host reads in its place.',
  ],
  'too-long': [
    'warning',
    'A text or list is over its limit',
    'Hosts cut or drop what is over the limit, and directories refuse it.',
    'Shorten it.',
  ],
  'registry-schema': [
    'error',
    'server.json names no current schema, or has the form of an old one',
    'The MCP Registry refuses an entry without a known "$schema", and reads camelCase keys only. An older known date is a warning.',
    'Name the newest dated schema, and write the keys in camelCase.',
  ],
  'registry-rule': [
    'error',
    'The MCP Registry will refuse to publish server.json',
    'The registry applies rules that its JSON Schema does not state. It is published to last, so a refusal leaves half a release, and mending it can cost another package version.',
    'Change the field as the message says, before the package is published.',
  ],
  unstamped: [
    'note',
    'A version or digest is still a placeholder',
    'In a repository, a release job may fill it in. In a file that is named as the target, or in a bundle, nothing is left to do so.',
    'Have the release job fill it in, and check the result before publishing.',
  ],
} satisfies RuleTable;
