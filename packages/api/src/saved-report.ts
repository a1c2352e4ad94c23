import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText, isObject, LIMITS, nestsDeeper, PlugproofError, type Report, readBounded } from '@plugproof/core';
import { isBundle, reportOf } from '@plugproof/evidence-signing';
import type { Context } from './context.ts';
import { reportShape } from './saved/report-shape.ts';

type Where = Pick<Context, 'cwd'>;

/** Reads a JSON report, or the report in an evidence file. Reading evidence does not verify it, and the report says so. */
export function readReport(file: string, where: Where): Report {
  const malformed = (reason: string, hint?: string) => new PlugproofError('malformed', `${file}: ${reason}`, { hint });
  const hint = 'Save one with: plugproof gate --output report.json';
  const text = textOf(file, where);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // The parser's message quotes the file, which may be a key passed by mistake.
    throw malformed(text.trim() ? 'not valid JSON' : 'it is empty', hint);
  }
  const signed = isBundle(json);
  const value: unknown = signed ? reportOf(json, file) : json;
  if (!isObject(value) || typeof value.formatVersion !== 'number' || !('verdict' in value))
    throw malformed('not a plugproof report or evidence file', hint);
  if (value.formatVersion !== 1)
    throw malformed(`its format version is ${value.formatVersion}, and this plugproof reads 1`);
  if ('claims' in value) throw malformed('it is a report of run or ask, not of check, gate or diff');
  if (nestsDeeper(value, LIMITS.nesting * 2))
    throw new PlugproofError('limit', `${file}: nested deeper than the limit of ${LIMITS.nesting * 2} levels`);
  const fault = reportShape(value, '');
  if (fault) throw malformed(`not a whole report: ${fault}`);
  const report = value as unknown as Report;
  if (report.shard && report.shard.index > report.shard.count) throw malformed('its shard is not one of its count');
  const unverified = { what: `the signature of ${file}`, reason: 'only plugproof verify checks it' };
  return signed ? { ...report, notChecked: [...report.notChecked, unverified] } : report;
}

/** Tells a report or evidence file, even a damaged one, from a target such as server.json or an archive. */
export function isSavedReport(argument: string, where: Where): boolean {
  if (/\.(tgz|gz|mcpb|dxt|zip)$/i.test(argument) || !isFile(resolve(where.cwd, argument))) return false;
  const text = textOf(argument, where);
  return /"dsseEnvelope"\s*:/.test(text) || (/"formatVersion"\s*:/.test(text) && /"(verdict|tool)"\s*:/.test(text));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const textOf = (file: string, { cwd }: Where): string =>
  decodeText(readBounded(resolve(cwd, file), LIMITS.reportBytes, file)).text;
