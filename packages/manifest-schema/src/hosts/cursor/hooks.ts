import type { HostId, Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { checkHookCommand } from '../../hook-command.ts';
import { toHook } from '../../hooks.ts';
import type { Hook } from '../../model.ts';
import type { Problems } from '../../problems.ts';

const ROOTS = ['CURSOR_PLUGIN_ROOT', 'CLAUDE_PLUGIN_ROOT'];

/** Cursor lists handlers directly under an event. A file that is shared with other hosts groups them first. */
export function hooksIn(hosts: readonly HostId[], document: Field): Hook[] {
  const events = document.get('hooks').present ? document.get('hooks') : document;
  return events.members().flatMap((event) =>
    event
      .items()
      .flatMap((item) => (item.get('hooks').present ? item.get('hooks').items() : [item]))
      .map((handler) => toHook(hosts, event, handler)),
  );
}

/** The hooks of a plugin. */
export function readHooks(log: Problems, files: Snapshot, document: Field): Hook[] {
  const hooks = hooksIn(log.hosts, document);
  for (const command of hooks.flatMap((hook) => hook.command ?? [])) {
    // Cursor runs a plugin's hooks in the plugin's folder, so a relative script is a bundled one.
    const value = command.value.replace(/(?<=^|\s)\.\/(\S+)/g, '"${CURSOR_PLUGIN_ROOT}/$1"');
    const before = log.list.length;
    checkHookCommand(log, files, ROOTS, { ...command, value });
    log.list.push(...log.list.splice(before).filter(({ kind }) => kind !== 'relative-path'));
  }
  return hooks;
}
