import { posix } from 'node:path';
import { openSource } from '@plugproof/artifact';
import { areaOf, type Finding } from '@plugproof/core';
import { readTarget } from '@plugproof/manifest-schema';
import { wheelFilesOf } from '@plugproof/manifest-schema/internal';
import type { WorkloadOutcome } from '@plugproof/policy/internal';
import { applyRules, staticRules } from '@plugproof/rules';
import type { Context } from '../../context.ts';
import type { Inspected } from '../../inspect/inspect.ts';
import type { Build } from './types.ts';

const isAboutFiles = (rule: Finding['rule']) =>
  areaOf(rule) === 'security' || /^packaging\/(?:secret-file|junk)$/.test(rule);

/**
 * Inspection had to predict which files go into a project's wheel. This corrects it by the wheel that was built: what
 * the build added or changed is searched too, and what it left out no longer counts.
 */
export async function judgeWheel(
  { staged, runs }: Build,
  inspected: Inspected,
  context: Context,
): Promise<WorkloadOutcome[]> {
  const { target, scope, found } = inspected;
  if (!staged.tarball || !runs.some(({ script }) => script.own && script.event === 'build')) return [];
  const source = await openSource(staged.tarball, context);
  try {
    const { tree } = source;
    const wheel = await readTarget({
      dir: '',
      formats: ['python'],
      listings: [],
      tree,
      files: tree,
      folderName: '',
      origin: 'archive',
    });
    const inWheel = ({ file = '' }: Finding) => posix.relative(scope.folder ?? '.', file);
    const isCopyOf = (file: string, path: string) => `/${file}`.endsWith(`/${path}`);
    const known = inspected.findings.filter(({ rule }) => isAboutFiles(rule));
    // The README is part of the metadata.
    const isKnown = (finding: Finding) =>
      known.some(
        ({ rule, file = '', line }) =>
          rule === finding.rule &&
          (finding.file?.endsWith('.dist-info/METADATA') ||
            (line === finding.line && isCopyOf(file, inWheel(finding)))),
      );
    const rules = staticRules.filter(({ id }) => isAboutFiles(id));
    const findings = applyRules(rules, { target: wheel }, scope).filter((finding) => !isKnown(finding));
    const leftOut = (wheelFilesOf(target) ?? []).filter(
      (file) => file.includes('/') && !tree.files.some(({ path }) => isCopyOf(file, path)),
    );
    const replaces = known.filter((finding) => leftOut.includes(inWheel(finding)));
    return [{ target: found.path, findings, replaces, notChecked: [] }];
  } finally {
    await source.close();
  }
}
