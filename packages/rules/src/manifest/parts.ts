import type { RuleTable } from '../rule-table.ts';

/** Files, servers and hooks that a host cannot find or start. */
export const partTexts = {
  'invalid-path': [
    'error',
    'A path has a form that the host does not accept',
    'Claude Code refuses the plugin with a vague message; Codex silently drops the path.',
    'Start the path with "./" and keep it inside the package.',
  ],
  'missing-file': [
    'error',
    'A file that the package names does not exist',
    'The package installs, and then the server, hook or skill that needs the file fails.',
    'Correct the path, or add the file. If a build makes it, ship the built file.',
  ],
  'file-case': [
    'error',
    'A file name differs in letter case',
    'It works on macOS and Windows, and is silently absent on Linux.',
    'Use the same letter case in the name and in every reference to it.',
  ],
  'not-shipped': [
    'error',
    'A needed file is not shipped',
    'It works in your working tree, but users get only what is committed or packed. Hosts do not build a plugin.',
    'Stop ignoring the file and commit it, or start the server from a published package.',
  ],
  'misplaced-file': [
    'error',
    'A file is not where the host looks for it',
    'The plugin installs and validates, but the part never loads.',
    'Keep only the manifest in the dot folder, and the parts beside that folder.',
  ],
  'not-executable': [
    'error',
    'A script that is started directly has no execute bit',
    'Each start ends with "permission denied".',
    'Set the bit with git update-index --chmod=+x, or name the interpreter before the script.',
  ],
  'invalid-server': [
    'error',
    'A server entry is one that the host drops',
    'The package installs without the server, usually without a message.',
    'Give the entry either a command or a URL, and only the keys that go with it.',
  ],
  'unresolved-placeholder': [
    'error',
    'A placeholder is not replaced by this host',
    'Each host has its own placeholders, and Codex replaces none in a server entry. The text arrives as written, so the file or value is not found.',
    "Use this host's own placeholder, or give each host its own entry.",
  ],
  'relative-path': [
    'error',
    "A bundled file is named relative to the user's project",
    "Hosts start servers and hooks in the user's project, so the path works only when the plugin's own folder is open, and never if the package lacks the file too.",
    "Anchor the path to the package with the host's placeholder or working folder.",
  ],
  'unquoted-root': [
    'error',
    "A hook does not quote the plugin's folder",
    "The shell splits the path at a space, as in many users' home folders. The hook then fails, and can block every tool call.",
    'Put the path in double quotes, in every hook of the file: "${CLAUDE_PLUGIN_ROOT}/script.sh".',
  ],
  'invalid-hook': [
    'error',
    'A hook is not loaded',
    'Hosts drop a hook with an unknown event or the wrong nesting, and the checks that it was to make never happen.',
    'Use an event that the host has, with a list of groups that each hold "hooks".',
  ],
  'no-manifest': [
    'error',
    'A host finds nothing to load',
    'The package is meant for this host, by --host or by a marketplace entry, but has no manifest or part that the host reads.',
    "Add the host's manifest, or leave the host out.",
  ],
  'ambiguous-bin': [
    'warning',
    'npx cannot choose among the bins',
    'With several bins and none called like the package, npx NAME stops with "could not determine executable to run".',
    'Name one bin after the package.',
  ],
} satisfies RuleTable;
