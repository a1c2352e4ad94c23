import { type Snapshot, suggest } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { checkHookScripts, type HookPlace } from '../../hook-scripts.ts';
import { COMMON_EVENTS, refuseUnwrapped, toHook } from '../../hooks.ts';
import { readJson } from '../../json-file.ts';
import type { Hook } from '../../model.ts';
import { inside } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectOneOf, expectType, expectTypes, quote, requireKey } from '../../shape.ts';

/** Its own names, then those of Claude Code that it also takes. */
const EVENTS = [
  ...['sessionStart', 'sessionEnd', 'userPromptSubmitted', 'userPromptTransformed', 'preToolUse', 'preMcpToolCall'],
  ...['postToolUse', 'postToolUseFailure', 'postResult', 'prePRDescription', 'errorOccurred', 'agentStop'],
  ...['subagentStart', 'subagentStop', 'preCompact', 'permissionRequest', 'notification'],
  ...COMMON_EVENTS.filter((event) => event !== 'PostCompact'),
  ...['PostToolUseFailure', 'ErrorOccurred', 'Notification'],
];
const COMMANDS = ['bash', 'command', 'powershell', 'exec'];
const TYPES = {
  bash: 'string',
  command: 'string',
  powershell: 'string',
  cwd: 'string',
  env: 'stringMap',
  timeoutSec: 'number',
} as const;

/** A plugin's hooks start in its folder. */
export const IN_PLUGIN: HookPlace = {
  roots: ['PLUGIN_ROOT', 'COPILOT_PLUGIN_ROOT', 'CLAUDE_PLUGIN_ROOT'],
  cwd: '',
  setsExecuteBit: true,
};

export function readHookFile(log: Problems, files: Snapshot, file: string, place: HookPlace): Hook[] {
  const before = log.list.length;
  const root = readJson(log, files, file, 'skip');
  if (!root) return [];
  const version = root.get('version');
  if (version.present && version.value !== 1)
    log.add('skip', 'invalid-value', version.at, '"version" must be 1, or no hook here is loaded', 'Write 1.');
  const event = root.get('hooks').present ? undefined : root.members().find(({ name }) => EVENTS.includes(name));
  if (event) refuseUnwrapped(log, event);
  else requireKey(log, root, 'hooks', 'object', 'skip');
  const loads = log.list.slice(before).every(({ effect }) => effect !== 'skip');
  const hooks = readEvents(log, files, root.get('hooks'), place);
  return loads ? hooks : [];
}

/** A handler stands under its event, or in a group as Claude Code has it. One malformed handler stops them all. */
export function readEvents(log: Problems, files: Snapshot, events: Field, place: HookPlace): Hook[] {
  const hooks: Hook[] = [];
  let sound = true;
  for (const event of events.members().filter((member) => isKnownEvent(log, member))) {
    if (!expectType(log, event, 'list', 'skip')) sound = false;
    for (const item of event.items()) {
      for (const handler of item.get('hooks').present ? item.get('hooks').items() : [item]) {
        if (isHandler(log, event, handler)) hooks.push(readHandler(log, files, event, handler, item, place));
        else sound = false;
      }
    }
  }
  return sound ? hooks : [];
}

function readHandler(log: Problems, files: Snapshot, event: Field, handler: Field, group: Field, place: HookPlace) {
  const command = handler.get('bash').located ?? handler.get('command').located;
  if (command) checkHookScripts(log, files, command, movedTo(handler.get('cwd').text, place));
  const [url, matcher] = [handler.get('url').located, group.get('matcher').located];
  return { ...toHook(log.hosts, event, handler), command, url, matcher };
}

/** A relative `cwd` starts from the project, also in a plugin's hook. */
function movedTo(cwd: string | undefined, place: HookPlace): HookPlace {
  if (cwd === undefined) return place;
  const relative = /[$~{]/.test(cwd) ? undefined : inside(cwd);
  return place.inWorkingTree
    ? { ...place, cwd: relative }
    : { ...place, cwd: undefined, startsInProject: relative === '' };
}

function isKnownEvent(log: Problems, { name, keyAt }: Field): boolean {
  if (EVENTS.includes(name)) return true;
  const near = suggest(name, EVENTS);
  const message = `${quote(name)} is not a known hook event, so its hooks never run`;
  log.add('objection', 'invalid-hook', keyAt, message, near && `Did you mean "${near}"?`);
  return false;
}

function isHandler(log: Problems, event: Field, handler: Field): boolean {
  const type = handler.get('type');
  const types = ['command', 'http', ...(/^sessionStart$/i.test(event.name) ? ['prompt'] : [])];
  if (!expectType(log, handler, 'object', 'skip') || !expectOneOf(log, type, types, 'skip')) return false;
  if (type.text === 'http') return requireKey(log, handler, 'url', 'string', 'skip');
  if (type.text === 'prompt') return requireKey(log, handler, 'prompt', 'string', 'skip');
  return COMMANDS.some((key) => handler.get(key).present)
    ? expectTypes(log, handler, TYPES, 'skip', { nullable: true })
    : requireKey(log, handler, 'command', 'string', 'skip');
}
