import { posix } from 'node:path';
import { type FileEdit, type Finding, redact, type Snapshot, sha256 } from '@plugproof/core';
import { joinLabel } from '@plugproof/core/internal';
import { createLocator, type Target } from '@plugproof/manifest-schema';
import type { Facts } from './facts.ts';
import type { Repair } from './fixes/editable.ts';
import { repairsIn } from './fixes/index.ts';
import { forReviewer } from './for-reviewer.ts';
import type { Hit, Rule } from './rule.ts';

export interface Scope {
  /** The target's `path` in the report. */
  readonly path: string;
  /** Stands for the target in fingerprints: the same for each release of it, wherever the command is run from. */
  readonly identity?: string;
  /** What a finding's file is relative to. Default `path`. */
  readonly folder?: string;
  /** The target is someone else's release, so the reader is a reviewer and not its author. */
  readonly reviewing?: boolean;
  /** Values that must not reach a finding. */
  readonly secrets?: readonly string[];
  /** Where places point when there is no target. */
  readonly files?: Snapshot;
}

/** Runs each rule whose facts are all there. */
export function applyRules(rules: readonly Rule[], facts: Partial<Facts>, scope: Scope): Finding[] {
  const known = (need: keyof Facts) => facts[need] !== undefined;
  const hits: { rule: Rule; hit: Hit }[] = [];
  for (const rule of rules) {
    if (!rule.needs.every(known)) continue;
    for (const hit of rule.check(facts as Facts))
      hits.push({ rule, hit: scope.reviewing ? forReviewer(rule, hit) : hit });
  }
  if (hits.length === 0) return [];

  const hide = (text: string) => redact(text, scope.secrets);
  const locate = createLocator((file) =>
    facts.target ? findFile(facts.target, file) : scope.files && [scope.files, file],
  );
  const lineOf = (hit: Hit) => hit.at && `${hit.at.file}:${locate(hit.at, () => undefined).line}`;
  // Another finding on the same line would otherwise quote the secret.
  const secretLines = new Set(hits.filter(({ hit }) => hit.secret).map(({ hit }) => lineOf(hit)));
  const seen = new Map<string, number>();
  const repairsFor = repairsIn(facts.target);
  const spelt = (file: string) => joinLabel(scope.folder ?? scope.path, file);
  const toEdit = (repair: Repair): FileEdit & { file: string } => {
    if (repair.kind !== 'replace') return { ...repair, file: spelt(repair.file) };
    const { line = 1, column = 1 } = locate(repair, () => undefined);
    const { kind, file, length, text } = repair;
    return { file: spelt(file), kind, line, column, endLine: line, endColumn: column + length, text };
  };

  return hits.map(({ rule, hit }) => {
    const quoted = secretLines.size === 0 || !secretLines.has(lineOf(hit));
    // A typed command or URL has no file.
    const location = hit.at?.file ? locate(hit.at, quoted ? hide : () => undefined) : undefined;
    const server = hit.server ?? facts.server?.name;
    const identity = JSON.stringify([
      rule.id,
      scope.identity ?? scope.path,
      hit.at?.file,
      server,
      hit.key ?? hit.at?.pointer,
    ]);
    const repeat = seen.get(identity) ?? 0;
    seen.set(identity, repeat + 1);
    const edits = hit.at && !scope.reviewing ? repairsFor(rule.id, [hit.at, ...(hit.also ?? [])]).map(toEdit) : [];
    return {
      rule: rule.id,
      severity: hit.severity ?? rule.severity,
      message: hide(hit.message),
      target: scope.path,
      ...location,
      file: location && spelt(location.file),
      server,
      hosts: hit.hosts?.length ? hit.hosts : undefined,
      effect: hit.effect,
      detail: hit.detail?.length ? hit.detail.map(hide) : undefined,
      fix: hide(hit.fix ?? rule.fix),
      edits: edits.length > 0 ? edits : undefined,
      fingerprint: `sha256:${sha256(`${identity}${repeat}`)}`,
    };
  });
}

function findFile(target: Target, file: string) {
  if (!file.startsWith('../')) {
    const snapshot = [target.files, target.packed].find((files) => files?.entry(file));
    if (snapshot) return [snapshot, file] as const;
  }
  return [target.tree, posix.join(target.dir, file)] as const;
}
