import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { LIMITS, type NotChecked, type Report, readBounded } from '@plugproof/core';
import { withCodes } from '@plugproof/core/internal';
import { isBundle, reportOf } from '@plugproof/evidence-signing';
import type { Context } from '../context.ts';

type Where = Pick<Context, 'cwd'>;

/** It brings ajv, which most runs never need. */
const loadParser = () => import('@plugproof/report/internal');

/** Reads a JSON report, or the report in an evidence file. Reading evidence does not verify it, and the report says so. */
export async function readReport(file: string, where: Where): Promise<Report> {
  const { parseReport } = await loadParser();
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

/** The report, if an argument is a report or evidence file, and not a target such as server.json or an archive. */
export async function readIfSaved(argument: string, where: Where): Promise<Report | undefined> {
  if (/\.(tgz|gz|mcpb|dxt|zip)$/i.test(argument) || !isFile(resolve(where.cwd, argument))) return undefined;
  return (await loadParser()).looksSaved(bytesOf(argument, where), argument) ? readReport(argument, where) : undefined;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const bytesOf = (file: string, { cwd }: Where): Buffer => readBounded(resolve(cwd, file), LIMITS.reportBytes, file);
