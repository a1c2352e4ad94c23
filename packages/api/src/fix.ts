import { basename, dirname, join, posix, relative, resolve, sep } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { type PendingFile, parseTarget, previewSource, recordInGit } from '@plugproof/artifact/internal';
import { compareText, type FileEdit, type FixedFile, type Fixes, type RuleId } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { type Context, concludeUnrun, inspectEach, resolveTargets, type Settings } from '@plugproof/engine/internal';
import { applyEdits } from '@plugproof/metadata-sync';
import { changedLines, editedContent } from '@plugproof/metadata-sync/internal';

/** One file, with all that is to be done to it. */
interface Mended extends PendingFile {
  /** As findings spell it. */
  readonly file: string;
  readonly before: Uint8Array;
  readonly rules: readonly RuleId[];
  readonly kinds: readonly FileEdit['kind'][];
}

/** What the findings of one round ask for one file. */
interface Asked {
  readonly file: string;
  readonly content: Uint8Array;
  readonly rules: RuleId[];
  readonly edits: FileEdit[];
}

/** A fix can uncover the next fault: a marketplace's path, a manifest's, a script's name, its mode, its line ends. */
const MOST_ROUNDS = 12;

/** Works out the certain fixes in memory, checking again until none is left, and then writes all of them or none. */
export async function fixTargets(settings: Settings, dryRun: boolean, context: Context): Promise<Fixes> {
  const { installed, arguments: named } = settings.targets;
  if (installed) throw usage('--fix does not change what a host has installed');
  for (const argument of named) if (parseTarget(argument).kind !== 'path') throw notAFolder(argument);
  /** By the absolute path that each will have. */
  const mended = new Map<string, Mended>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const asked = await findEdits(settings, [...mended.values()], context);
    if (asked.size === 0) break;
    for (const [path, one] of asked) {
      const next = mend(mended.get(path) ?? { ...one, path, before: one.content, kinds: [] }, one);
      mended.delete(path);
      mended.set(join(dirname(path), next.name ?? basename(path)), next);
    }
  }
  const files = [...mended.values()].sort((a, b) => compareText(a.file, b.file));
  if (!dryRun && files.length > 0) await write(files, context);
  return { written: !dryRun, files: files.map(describe) };
}

const notAFolder = (label: string) => usage(`${label}: --fix needs a folder`);

/** The edits of the findings that count, by the absolute path of their file. */
async function findEdits({ targets, judging }: Settings, pending: readonly Mended[], context: Context) {
  const preview = (source: Source) => {
    if (source.kind !== 'folder') throw notAFolder(source.label);
    return previewSource(source, pending);
  };
  await using resolved = await resolveTargets({ ...targets, preview }, context);
  const asked = new Map<string, Asked>();
  await inspectEach(resolved, { ...judging, online: false }, context, (inspected) => {
    if (inspected.found.kind !== 'package') return;
    const { label, root, tree } = inspected.found.source;
    for (const { rule, edits = [] } of concludeUnrun(inspected, '', judging).findings) {
      for (const { file, ...edit } of edits) {
        const inTree = relative(resolve(context.cwd, label), resolve(context.cwd, file)).replaceAll(sep, '/');
        const path = join(root, inTree);
        const one = asked.get(path) ?? { file, content: tree.read(inTree), rules: [], edits: [] };
        asked.set(path, one);
        one.rules.push(rule);
        one.edits.push(edit);
      }
    }
  });
  return asked;
}

const mend = (earlier: Mended, { file, content, rules, edits }: Asked): Mended => ({
  ...earlier,
  content: editedContent(file, content, edits),
  executable: earlier.executable || edits.some(({ kind }) => kind === 'make-executable') || undefined,
  name: edits.find((edit) => edit.kind === 'rename')?.name ?? earlier.name,
  rules: [...new Set([...earlier.rules, ...rules])],
  kinds: [...new Set([...earlier.kinds, ...edits.map(({ kind }) => kind)])],
});

async function write(files: readonly Mended[], context: Context): Promise<void> {
  const edits = files.map(({ file, before, content, executable, name }) => ({
    file,
    before,
    after: content,
    executable,
    name,
  }));
  const record = (outcome: 'ok' | 'failed') =>
    context.audit.record('write', { outcome, files: files.map(({ file }) => file) });
  context.signal?.throwIfAborted();
  try {
    await recordInGit(files, context, () => applyEdits(edits, { cwd: context.cwd }));
  } catch (error) {
    record('failed');
    throw error;
  }
  record('ok');
}

const describe = ({ file, rules, before, content, kinds, name }: Mended): FixedFile => ({
  file,
  rules,
  lines: changedLines({ file, before, after: content }),
  changes: kinds.filter((kind) => kind !== 'replace' && kind !== 'rename'),
  renamedTo: name && posix.join(posix.dirname(file), name),
});
