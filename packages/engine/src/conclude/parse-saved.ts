import type { NotChecked, Report } from '@plugproof/core';
import { withCodes } from '@plugproof/core/internal';
import { isBundle, reportOf } from '@plugproof/evidence-signing';
import { parseReport } from '@plugproof/report/internal';

export { looksSaved } from '@plugproof/report/internal';

/** Reading evidence does not verify it, and the report says so. */
export function parseSaved(bytes: Uint8Array, file: string): Report {
  let signed = false;
  const report = parseReport(bytes, file, (json) => {
    signed = isBundle(json);
    return signed ? reportOf(json, file) : json;
  });
  const unverified: NotChecked = {
    code: 'signature-unverified',
    what: `the signature of ${file}`,
    reason: 'only plugproof verify checks it',
  };
  return withCodes(signed ? { ...report, notChecked: [...report.notChecked, unverified] } : report);
}
