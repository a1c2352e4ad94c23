import { resolve } from 'node:path';
import { openSource, type Source } from '@plugproof/artifact';
import { decodeText, LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import {
  type Check,
  type EvidenceResult,
  type Statement,
  verifierOf,
  verifyAuditLog,
  verifyEvidence,
} from '@plugproof/evidence-signing';
import type { Context } from '../context.ts';
import type { VerifyOptions } from '../verify.ts';
import { readKey } from './key-file.ts';
import { pathsWithin } from './paths.ts';
import { candidateOf, remoteOf } from './subjects.ts';

const UNITS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export async function runChecks(
  options: VerifyOptions,
  context: Context,
): Promise<{ checks: Check[]; statement?: Statement }> {
  const { evidence, audit } = options;
  const log = audit === undefined ? undefined : readBounded(resolve(context.cwd, audit), LIMITS.archiveBytes, audit);
  const { checks = [], statement } = evidence === undefined ? {} : await checkEvidence(evidence, options, context);
  if (!log) return { checks: [...checks], statement };
  const head = statement?.predicate.audit;
  const unlogged: Check[] =
    statement && !head
      ? [
          {
            name: 'audit-head',
            status: 'fail',
            code: 'head-missing',
            message: 'the gate that was signed kept no audit log',
          },
        ]
      : [];
  return { checks: [...checks, ...verifyAuditLog(log, head), ...unlogged], statement };
}

async function checkEvidence(evidence: string, options: VerifyOptions, context: Context): Promise<EvidenceResult> {
  const { key = '', targets = [], requireSandbox, requireRuntime, maxAge } = options;
  const maxAgeMs = maxAge === undefined ? undefined : milliseconds(maxAge);
  const verifier = verifierOf(readKey(resolve(context.cwd, key), key), key);
  const file = resolve(context.cwd, evidence);
  const bundle = jsonOrNothing(decodeText(readBounded(file, LIMITS.reportBytes, evidence)).text);
  const sources: Source[] = [];
  try {
    const candidates = [];
    for (const target of targets) {
      if (/^https?:\/\//i.test(target) && URL.canParse(target)) {
        candidates.push(remoteOf(target));
        continue;
      }
      const source = await openSource(target, context);
      sources.push(source);
      // Evidence cannot be among the files that it signs, wherever it has been put since.
      candidates.push(candidateOf(source, source.kind === 'folder' ? pathsWithin(source.root, [file]) : []));
    }
    return await verifyEvidence(bundle, {
      verifier,
      candidates,
      requireSandbox,
      requireRuntime,
      maxAgeMs,
      now: context.now(),
    });
  } finally {
    await Promise.all(sources.map((source) => source.close()));
  }
}

function milliseconds(duration: string): number {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(duration) ?? [];
  const seconds = UNITS[unit];
  if (!seconds)
    throw new PlugproofError('usage', `--max-age needs a number and s, m, h, d or w, such as 30d, not "${duration}"`);
  return Number(count) * seconds * 1000;
}

function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
