import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import type { Hook, ReadInput } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectTypes } from '../../shape.ts';
import { loadHooks } from './hooks.ts';
import { checkInterface, refuseListedName } from './manifest.ts';

const OVERLAY = '.codex-plugin/plugin.json';
const HOOKS = 'hooks/hooks.json';

/**
 * What Codex 0.177.3 adds to the standard. Hooks come from `extensions["com.openai"]` alone. Without that key, its own
 * manifest is still read, but only for `interface`.
 */
export function readCodexExtension(log: Problems, input: ReadInput, root: Field): Hook[] {
  const { files } = input;
  checkListedName(log, input, root.get('name'));
  const extension = root.get('extensions', 'com.openai');
  const own = extension.object ? extension : readJson(log, files, OVERLAY, 'reject');
  if (!own) return [];
  expectTypes(log, own, { interface: 'object' }, 'reject', { nullable: true });
  checkInterface(log, files, own.get('interface'));

  const hooks = own.get('hooks');
  if (own === extension && hooks.present) return loadHooks(log, files, hooks);
  const message = 'beside an Agent Plugins manifest, Codex does not load these hooks';
  const fix = 'Name them in plugin.json, under "extensions": { "com.openai": { "hooks": … } }.';
  if (hooks.object || hooks.oneOrMany().length > 0) log.add('skip', 'ignored-field', hooks.keyAt, message, fix);
  else if (kindOf(files, HOOKS) && !input.formats.includes('claude-code'))
    log.add('objection', 'ignored-field', { file: HOOKS, line: 1 }, message, fix);
  return [];
}

function checkListedName(log: Problems, { listings }: ReadInput, { text, at }: Field): void {
  const other = listings.find(({ format, entry }) => format === 'codex-marketplace' && entry.name !== text)?.entry.name;
  if (text !== undefined && typeof other === 'string') refuseListedName(log, at, text, other);
}
