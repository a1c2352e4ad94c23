import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import { MAIN_ENTRIES, readModules } from '../scripts/modules.ts';
import { breakingChanges } from './exports/compare.ts';

// These are the declarations of the first release, without their comments. They are never regenerated.
const RELEASED = join(import.meta.dirname, 'exports/released');
const pinned = readdirSync(RELEASED).map((name) => join(RELEASED, name));

/** Changes that were made on purpose, each with the reason why no program is hurt. */
const ACCEPTED = [
  // Only `probe` makes a violation, and its `check` was always one of the ids that the type lists.
  '.probe.violations.check: lost string',
  // Likewise, only the readers make a problem, and no rule ever reported one of another kind.
  '.problems.kind: lost string',
];

const SAMPLE = `
declare const brand: unique symbol;
export interface Options { cwd?: string; hosts: readonly string[]; log?(line: string): void }
export interface Result { code: 'a' | 'b'; note?: string; parts: Result[]; [brand]: true }
export declare function run(options: Options, tries?: number): Promise<Result>;`;

/** An edit of the sample, and the first fault that it must give. */
const EDITS = [
  ['cwd?: string', 'cwd?: string; added?: number'],
  ['note?: string', 'note: string; added: number'],
  ["'a' | 'b'", "'a' | 'b' | 'c'"],
  ['tries?: number', 'tries?: number | string, added?: boolean'],
  ['export interface Options', 'export type Options = Renamed; interface Renamed'],
  ['Options { cwd?: string', 'Options<Text = string> { cwd?: Text'],
  ['export declare function run', 'export { start as run }; declare function start'],
  ['export declare function', 'export {}; declare function', 'run: not exported'],
  ['tries?: number', 'tries?: string', 'run(tries): lost number'],
  ['tries?: number', 'tries: number', 'run: takes other arguments'],
  [', tries?: number', '', 'run(tries): dropped'],
  ['cwd?: string;', '', 'run(options).cwd: dropped'],
  ['cwd?: string', 'cwd: string', 'run(options).cwd: lost undefined'],
  ['cwd?: string', 'cwd?: string; added: number', 'run(options).added: added, and not optional'],
  ['readonly string[]', 'string[]', 'run(options).hosts: readonly string[] became string[]'],
  ['line: string', 'line: number', 'run(options).log(line): string became number'],
  ['note?: string;', '', 'run().note: dropped'],
  ['parts:', 'parts?:', 'run().parts: may be undefined'],
  ["'a' | 'b'", "'a' | 'c'", 'run().code: lost "b"'],
];
const texts = [SAMPLE, ...EDITS.map(([from, to]) => SAMPLE.replace(from, to))];
const dir = folder(Object.fromEntries(texts.map((text, index) => [`${index}.ts`, text])));
const [sample, ...edited] = texts.map((_, index) => join(dir, `${index}.ts`));

const { checker, moduleOf } = readModules([...pinned, ...Object.values(MAIN_ENTRIES), sample, ...edited]);
const faultsBetween = (old, now) => breakingChanges(checker, moduleOf(old), moduleOf(now));

for (const file of pinned) {
  const name = basename(file, '.d.ts');
  test(`what ${name} released is still exported, with a compatible type`, () => {
    const faults = faultsBetween(file, MAIN_ENTRIES[name]);
    assert.deepEqual(
      faults.filter((fault) => !ACCEPTED.some((ending) => fault.endsWith(ending))),
      [],
    );
  });
}

test('the comparison allows additions and aliases, and names each break', () => {
  assert.deepEqual(
    edited.map((file) => faultsBetween(sample, file)[0]),
    EDITS.map(([, , fault]) => fault),
  );
});
