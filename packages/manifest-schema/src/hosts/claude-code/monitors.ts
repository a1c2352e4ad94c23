import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { checkHookScripts } from '../../hook-scripts.ts';
import { readJsonValue } from '../../json-file.ts';
import type { Unrun } from '../../model.ts';
import type { Effect, Problems } from '../../problems.ts';
import { expectType, requireKey, unknownKeys } from '../../shape.ts';
import type { Declarations } from './declarations.ts';
import { declaredPaths } from './parts.ts';

const DEFAULT_FILE = 'monitors/monitors.json';
const REQUIRED = ['name', 'command', 'description'];

/** The commands that Claude Code keeps running beside a session. One fault in a file stops all of that file's. */
export function readMonitors(log: Problems, files: Snapshot, declared: Declarations): Unrun[] {
  const inExperimental = declared.all('experimental').map((field) => field.get('monitors'));
  const fields = [...declared.all('monitors'), ...inExperimental.flatMap((field) => field.oneOrMany())];
  const monitors = fields.filter((field) => field.object);
  for (const monitor of monitors) checkMonitor(log, monitor, 'reject');
  const named = fields.filter((field) => !field.object);
  for (const file of fields.length > 0 ? declaredPaths(log, files, named, '.json') : [DEFAULT_FILE]) {
    const root = readJsonValue(log, files, file, 'skip');
    if (!root || !expectType(log, root, 'list', 'skip')) continue;
    for (const monitor of root.items()) {
      checkMonitor(log, monitor, 'skip');
      monitors.push(monitor);
    }
  }
  for (const command of monitors.flatMap((monitor) => monitor.get('command').located ?? []))
    checkHookScripts(log, files, command, { roots: ['CLAUDE_PLUGIN_ROOT'], startsInProject: true });
  return monitors.map((monitor) => ({
    kind: 'monitor',
    name: monitor.get('name').text ?? monitor.name,
    command: monitor.get('command').located,
  }));
}

function checkMonitor(log: Problems, monitor: Field, effect: Effect): void {
  if (!expectType(log, monitor, 'object', effect)) return;
  for (const key of REQUIRED) requireKey(log, monitor, key, 'string', effect);
  unknownKeys(log, monitor, [...REQUIRED, 'when'], effect);
}
