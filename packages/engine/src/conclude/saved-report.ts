import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { LIMITS, type Report, readBounded } from '@plugproof/core';
import type { Context } from '../context.ts';

type Where = Pick<Context, 'cwd'>;

/** It brings ajv and node:crypto, which most runs never need. */
const loadParser = () => import('./parse-saved.ts');

/** Reads a JSON report, or the report in an evidence file. */
export const readReport = async (file: string, where: Where): Promise<Report> =>
  (await loadParser()).parseSaved(bytesOf(file, where), file);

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
