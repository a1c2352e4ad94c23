import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { LIMITS, type NotChecked, type Report, readBounded } from '@plugproof/core';
import { withCodes } from '@plugproof/core/internal';
import type { Context } from '@plugproof/engine/internal';
import { isBundle, reportOf } from '@plugproof/evidence-signing';
import { looksSaved, parseReport } from '@plugproof/report/internal';

type Where = Pick<Context, 'cwd'>;

/** Reads a JSON report, or the report in an evidence file. Reading evidence does not verify it, and the report says so. */
export function readReport(file: string, where: Where): Report {
  let signed = false;
  const report = parseReport(bytesOf(file, where), file, (json) => {
    signed = isBundle(json);
    return signed ? reportOf(json, file) : json;
  });
  const unverified: NotChecked = {
    code: 'signature-unverified' as const,
    what: `the signature of ${file}`,
    reason: 'only plugproof verify checks it',
  };
  return withCodes(signed ? { ...report, notChecked: [...report.notChecked, unverified] } : report);
}

/** Tells a report or evidence file, even a damaged one, from a target such as server.json or an archive. */
export const isSavedReport = (argument: string, where: Where): boolean =>
  !/\.(tgz|gz|mcpb|dxt|zip)$/i.test(argument) &&
  isFile(resolve(where.cwd, argument)) &&
  looksSaved(bytesOf(argument, where), argument);

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const bytesOf = (file: string, { cwd }: Where): Buffer => readBounded(resolve(cwd, file), LIMITS.reportBytes, file);
