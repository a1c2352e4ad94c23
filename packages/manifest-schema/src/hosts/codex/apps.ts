import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import type { Component } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { expectType, requireKey } from '../../shape.ts';
import { partObjects } from './parts.ts';

/** The connectors of an `.app.json`. If one entry is malformed, Codex loads none. */
export function readApps(log: Problems, files: Snapshot, field: Field): Component[] {
  if (field.present && field.text === undefined) return [];
  return partObjects(log, files, field, 'string', '.app.json').flatMap(({ root, loads }) => {
    const apps = requireKey(log, root, 'apps', 'object', 'skip') ? root.get('apps').members() : [];
    const sound = apps.filter(
      (app) => expectType(log, app, 'object', 'skip') && requireKey(log, app, 'id', 'string', 'skip'),
    );
    if (!loads || sound.length < apps.length) return [];
    return apps.map(({ name }): Component => ({ kind: 'app', name, file: root.file, hosts: log.hosts }));
  });
}
