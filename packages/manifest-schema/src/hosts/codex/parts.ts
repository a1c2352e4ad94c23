import type { Snapshot } from '@plugproof/core';
import { componentPath, expectFolder } from '../../component-path.ts';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import { hasDefault } from '../../misplaced.ts';
import { expectPath, inside, kindOf } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectType, quote, type Types } from '../../shape.ts';
import { expectNoLink } from './links.ts';

/** The paths that a component's key names. They replace the default, unless every one is malformed. */
export function partPaths(log: Problems, files: Snapshot, field: Field, types: Types, fallback: string): string[] {
  const fields =
    field.value !== null && expectType(log, field, types, 'skip') ? field.oneOrMany().filter((item) => item.text) : [];
  const paths: string[] = [];
  const fallsBack = !fields.some(
    ({ text = '' }) => text.startsWith('./') && !text.split('/').includes('..') && inside(text),
  );
  let declared = false;
  for (const item of fields) {
    const text = item.text ?? '';
    const harmless = fallsBack && losesNothing(files, text, fallback);
    const path = componentPath(log, item, harmless ? 'objection' : 'skip');
    if (path === '')
      log.add(
        harmless ? 'objection' : 'skip',
        'invalid-path',
        item.at,
        `${quote(text)} names the plugin's own folder, and is ignored`,
        `Use a folder below it, such as "./${fallback}".`,
      );
    if (!path) continue;
    declared = true;
    // A generated manifest names the usual folder whether or not the plugin has skills.
    const isSpare =
      path === 'skills' && !files.leftOut(path) && !files.files.some((file) => /skill\.md$/i.test(file.path));
    if (
      !expectPath(log, files, path, item.at, isSpare ? 'objection' : 'skip') ||
      !expectNoLink(log, files, path, 'skip')
    )
      continue;
    if (fallback !== 'skills' || expectFolder(log, files, path, item)) paths.push(path);
  }
  if (declared || !expectNoLink(log, files, fallback, 'skip')) return paths;
  // After a malformed path has been reported, a misplaced file would be a second finding for one cause.
  return (fields.length > 0 ? kindOf(files, fallback) : hasDefault(log, files, fallback, '.codex-plugin'))
    ? [fallback]
    : [];
}

/** Whether the default, which Codex takes in place of a malformed path, gives what that path was meant to. */
function losesNothing(files: Snapshot, text: string, fallback: string): boolean {
  const meant = inside(text.replace(/^(?:\$\{\w+\}\/|\.{0,2}\/)+/, ''));
  if (meant === fallback) return !text.startsWith('../') || kindOf(files, fallback) !== undefined;
  const standIn = kindOf(files, fallback);
  if (standIn !== 'folder' || meant === undefined) return standIn !== undefined;
  return meant === '' || meant.startsWith(`${fallback}/`) || !kindOf(files, meant);
}

/** The JSON objects that a component's key holds or names. `loads` is false for one that Codex cannot parse. */
export function partObjects(
  log: Problems,
  files: Snapshot,
  field: Field,
  types: Types,
  fallback: string,
): { root: Field; loads: boolean }[] {
  const inline =
    Array.isArray(field.value) && !types.includes('strings') ? [] : field.oneOrMany().filter((item) => item.object);
  if (inline.length > 0) return inline.map((root) => ({ root, loads: true }));
  return partPaths(log, files, field, types, fallback).flatMap((file) => {
    let root: Field | undefined;
    const loads = log.survives(() => {
      if (kindOf(files, file) === 'folder')
        log.add('skip', 'invalid-path', field.at, `${quote(file)} is a folder, not a JSON file`, 'Name the file.');
      else root = readJson(log, files, file, 'skip');
    });
    return root ? [{ root, loads }] : [];
  });
}
