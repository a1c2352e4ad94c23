import { Field } from '../../field.ts';
import { readEntry } from '../../formats/clients/entry.ts';
import { loadSkills } from '../../formats/skills/load.ts';
import { UNOBSERVED } from '../../formats/skills/profile.ts';
import { readJson } from '../../json-file.ts';
import { listingField } from '../../listings.ts';
import type { ReadInput, Reading, Server } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { reportViolation } from '../../schema/report.ts';
import { violations } from '../../schema/violations.ts';
import { textComponents } from '../../text-components.ts';
import { DATA, HOME, PACKAGE, PROJECT } from '../../words.ts';
import { client } from './client.ts';
import { readHooks } from './hooks.ts';
import { declaredPaths } from './paths.ts';
import { manifest as schema } from './validate.generated.js';

const FILE = '.cursor-plugin/plugin.json';
const HOSTS = ['cursor'] as const;

/** Cursor's loader has not been observed, so only what no loader could get past is more than an objection. */
export async function readCursorPlugin(input: ReadInput): Promise<Reading> {
  const { files } = input;
  const log = new Problems(HOSTS);
  const own = readJson(log, files, FILE, 'reject', ['bom']);
  for (const violation of own ? violations(schema, own.value) : []) {
    const nameless = violation.pointer === '/name' && violation.kind !== 'invalid';
    if (violation.pointer !== '/$schema') reportViolation(log, FILE, violation, nameless ? 'reject' : 'objection');
  }
  const listing = input.listings.find(({ format }) => format === 'cursor-marketplace');
  const root = own ?? (listing ? listingField(listing) : new Field({}, FILE));
  const paths = (key: string, usual: string) => declaredPaths(log, files, root.get(key), usual);
  if (!/^https?:/.test(root.get('logo').text ?? ''))
    declaredPaths(log, files, root.get('logo'), undefined, 'objection');
  const documents = (key: string, usual: string) => [
    ...paths(key, usual).flatMap(
      (file) =>
        (kindOf(files, file) === 'file' && readJson(log, files, file, 'skip', ['bom', 'comment', 'trailing-comma'])) ||
        [],
    ),
    ...root
      .get(key)
      .oneOrMany()
      .filter((inline) => inline.object),
  ];
  const hookFiles = documents('hooks', 'hooks/hooks.json');
  return readingOf('cursor', log, FILE, own, {
    ...(!own && { manifest: undefined, name: root.get('name').located }),
    servers: documents('mcpServers', 'mcp.json').flatMap((document) =>
      readServers(log, input, document, root.get('variables')),
    ),
    hooks: hookFiles.flatMap((document) => readHooks(log, files, document)),
    components: [
      ...(await loadSkills(
        log,
        input,
        paths('skills', 'skills').map((path) => path.replace(/\/?SKILL\.md$/, '')),
        UNOBSERVED,
      )),
      ...(['rule', 'agent', 'command'] as const).flatMap((kind) =>
        textComponents(files, HOSTS, kind, paths(`${kind}s`, `${kind}s`), /\.(?:mdc?|markdown|txt)$/),
      ),
    ],
  });
}

function readServers(log: Problems, input: ReadInput, document: Field, variables: Field): Server[] {
  const wrapped = document.get('mcpServers');
  const entries = wrapped.present ? wrapped.members() : document.members().filter((entry) => entry.object);
  const defaults = new Map<string, string>();
  for (const variable of variables.get('properties').members()) {
    const preset = variable.get('default');
    const values = preset.oneOrMany().map(({ scalar }) => scalar);
    if (preset.present) defaults.set(variable.name, values.join(','));
  }
  return entries.map((entry) =>
    readEntry(log, entry, {
      format: 'cursor',
      client,
      reference: 'any',
      names: {
        CURSOR_PLUGIN_ROOT: PACKAGE,
        CLAUDE_PLUGIN_ROOT: PACKAGE,
        PLUGIN_ROOT: PACKAGE,
        PLUGIN_DATA: DATA,
        workspaceFolder: PROJECT,
        userHome: HOME,
      },
      defaults,
      // Where Cursor starts a plugin's server is not known, so a relative path gets the benefit of the doubt.
      cwd: PACKAGE,
      input,
    }),
  );
}
