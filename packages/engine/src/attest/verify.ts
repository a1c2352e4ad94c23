import { resolve } from 'node:path';
import { openSource, type Source } from '@plugproof/artifact';
import {
  hiddenHostFiles,
  isLoadedByHosts,
  leftOutPaths,
  parseTarget,
  selfHiddenPaths,
} from '@plugproof/artifact/internal';
import { decodeText, LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import {
  type Candidate,
  type Check,
  type Statement,
  type Verifier,
  verifierOf,
  verifyAuditLog,
} from '@plugproof/evidence-signing';
import { checkBundle, checkTogether } from '@plugproof/evidence-signing/internal';
import type { Context } from '../context.ts';
import { pathsWithin } from '../paths.ts';
import { asChecks, compareDependencies, type DependencyComparison } from './dependencies.ts';
import { readKey } from './key-file.ts';
import { candidateOf, remoteOf } from './subjects.ts';

export type { DependencyComparison };

const UNITS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** What `verify` is asked to check. */
export interface ChecksOptions {
  /** The signer's public key file. */
  readonly key?: string;
  /** Each must be something that was tested. */
  readonly targets?: readonly string[];
  /** Accept evidence of some shards only, or of a gate with `--only`. */
  readonly allowPartial?: boolean;
  readonly requireSandbox?: boolean;
  /** Every server was run and probed; with a name, such as `gvisor`, it ran in that runtime. */
  readonly requireRuntime?: boolean | string;
  /** Resolve today's dependencies for any target, and not only for one that is fetched from npm or a Python index. */
  readonly online?: boolean;
  /** Today's dependencies must be those that were tested. It implies `online`. */
  readonly requireDependencies?: boolean;
  /** Such as `90m`, `12h` or `30d`. */
  readonly maxAge?: string;
  /** An audit log to check. It is only read. */
  readonly audit?: string;
}

interface Checked {
  readonly checks: readonly Check[];
  /** Those whose signature holds. */
  readonly statements: readonly Statement[];
  readonly dependencies: readonly DependencyComparison[];
}

interface EvidenceFile {
  readonly name: string;
  readonly path: string;
  readonly bundle: unknown;
}

export async function runChecks(
  evidence: readonly string[],
  options: ChecksOptions,
  context: Context,
): Promise<Checked> {
  const { audit } = options;
  const log = audit === undefined ? undefined : readBounded(resolve(context.cwd, audit), LIMITS.archiveBytes, audit);
  const {
    checks = [],
    statements = [],
    dependencies = [],
  } = evidence.length > 0 ? await checkEvidence(evidence, options, context) : {};
  return { checks: log ? [...checks, ...checkLog(log, statements)] : checks, statements, dependencies };
}

function checkLog(log: Uint8Array, statements: readonly Statement[]): Check[] {
  const message = 'the gate that was signed kept no audit log';
  const heads = statements.flatMap(({ predicate: { audit } }): Check[] =>
    audit
      ? verifyAuditLog(log, audit).filter(({ name }) => name === 'audit-head')
      : [{ name: 'audit-head', status: 'fail', code: 'head-missing', message }],
  );
  return [...verifyAuditLog(log), ...heads];
}

async function checkEvidence(evidence: readonly string[], options: ChecksOptions, context: Context): Promise<Checked> {
  const { key = '', targets = [], maxAge } = options;
  const maxAgeMs = maxAge === undefined ? undefined : milliseconds(maxAge);
  const verifier = verifierOf(readKey(resolve(context.cwd, key), key), key);
  const files = evidence.map((name): EvidenceFile => {
    const path = resolve(context.cwd, name);
    const { text } = decodeText(readBounded(path, LIMITS.reportBytes, name), name);
    return { name, path, bundle: attempt((): unknown => JSON.parse(text)) };
  });
  const opened: (Source | string)[] = [];
  try {
    for (const target of targets) opened.push(isUrl(target) ? target : await openSource(target, context));
    const results = await checkFiles(files, opened, verifier);
    const checks = results.flatMap(({ file, checks }) =>
      files.length > 1 ? checks.map((check) => ({ ...check, message: `${file.name}: ${check.message}` })) : checks,
    );
    const statements = results.flatMap(({ statement }) => statement ?? []);
    if (statements.length === files.length)
      checks.push(...checkTogether(statements, { ...options, maxAgeMs, now: context.now() }));
    const dependencies = await compareAll(
      results,
      opened,
      Boolean(options.online || options.requireDependencies),
      context,
    );
    const areSigned = results.every(({ matches }) => matches?.every(Boolean));
    if (options.requireDependencies && areSigned) checks.push(...asChecks(dependencies));
    return { checks, statements, dependencies };
  } finally {
    await Promise.all(opened.map((source) => typeof source !== 'string' && source.close()));
  }
}

/** Only for a target that is what was signed: the requests come from the evidence, and the files from the target. */
async function compareAll(
  results: Awaited<ReturnType<typeof checkFiles>>,
  targets: readonly (Source | string)[],
  online: boolean,
  context: Context,
): Promise<DependencyComparison[]> {
  const all: DependencyComparison[] = [];
  for (const { statement, matches = [] } of results) {
    for (const [index, source] of targets.entries()) {
      const match = matches[index];
      if (statement && match && typeof source !== 'string')
        all.push(...(await compareDependencies({ source, statement, match }, online, context)));
    }
  }
  // A folder and its tarball give the same answer twice.
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
}

/** `targets` holds the opened sources, and the addresses of remote servers. */
async function checkFiles(files: readonly EvidenceFile[], targets: readonly (Source | string)[], verifier: Verifier) {
  const check = async (file: EvidenceFile, unsigned: readonly EvidenceFile[]) => {
    const candidates = targets.map((target) =>
      typeof target === 'string' ? remoteOf(target) : candidateWithout(target, unsigned),
    );
    return { file, ...(await checkBundle(file.bundle, { verifier, candidates })) };
  };
  // Evidence cannot be among the files that it signs, wherever it has been put since.
  const results = await Promise.all(files.map((file) => check(file, files)));
  const timeOf = ({ statement }: (typeof results)[number]) => statement?.predicate.createdAt ?? '';
  return Promise.all(
    results.map((result) => {
      // Shards that ran one after another in one folder did sign the evidence of those before them.
      const notEarlier = results.filter((other) => timeOf(other) >= timeOf(result)).map(({ file }) => file);
      const differs = result.checks.some(({ code }) => code === 'other-subject');
      return differs && notEarlier.length < files.length ? check(result.file, notEarlier) : result;
    }),
  );
}

function candidateWithout(source: Source, evidence: readonly EvidenceFile[]): Candidate {
  if (source.kind !== 'folder') return candidateOf(source, []);
  const inside = pathsWithin(
    source.root,
    evidence.map(({ path }) => path),
  );
  const paths = leftOutPaths(source).filter((path) => !inside.includes(path));
  const loadedByHosts = paths.flatMap((path) => hiddenHostFiles(source, path));
  // A bundle may hold unsigned keys, so one that lies where a host looks, as hooks/hooks.json does, is an added file.
  const unsigned = inside.filter((path) => !isLoadedByHosts(path));
  return {
    ...candidateOf(source, unsigned),
    ignored: { paths, loadedByHosts, hidden: selfHiddenPaths(source, paths) },
  };
}

const isUrl = (target: string): boolean => parseTarget(target).kind === 'url' && URL.canParse(target);

function milliseconds(duration: string): number {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(duration) ?? [];
  const seconds = UNITS[unit];
  if (!seconds)
    throw new PlugproofError('usage', `--max-age needs a number and s, m, h, d or w, such as 30d, not "${duration}"`);
  return Number(count) * seconds * 1000;
}
