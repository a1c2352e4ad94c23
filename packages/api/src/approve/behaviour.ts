// The lock says nothing of scripts or behaviour, so those are compared with the report of this user's last approval.
import { join } from 'node:path';
import type { Change, Report } from '@plugproof/core';
import {
  type Context,
  diffReports,
  type LockPlace,
  readReport,
  ServerState,
  type Settings,
} from '@plugproof/engine/internal';
import type { LockChange } from '@plugproof/policy/internal';
import { toJson } from '@plugproof/report';

const REPORT_FILE = 'report.json';
const SEEN_IN_GATE = ['install-script', 'script', 'request', 'host', 'write', 'program', 'credential'];

export function keepReport(name: string, report: Report, place: LockPlace, context: Context): void {
  new ServerState(place, name, context).write(REPORT_FILE, toJson(report));
}

/** Empty for a server that this user accepted without a gate. */
export async function changesInBehaviour(
  name: string,
  report: Report,
  { place, settings }: { readonly place: LockPlace; readonly settings: Settings },
  context: Context,
): Promise<LockChange[]> {
  const earlier = await readReport(join(new ServerState(place, name, context).folder, REPORT_FILE), context).catch(
    () => undefined,
  );
  const compared = earlier && (await diffReports(earlier, report, settings.judging));
  return (compared?.targets[0]?.changes?.items ?? [])
    .filter(({ subject }) => SEEN_IN_GATE.includes(subject))
    .map(asLockChange);
}

function asLockChange({ subject, name, kind, detail, patch, before, after }: Change): LockChange {
  const what = `${subject === 'host' ? 'connection to' : subject.replace('-', ' ')} ${name}`;
  if (kind === 'removed') return { what, before: '' };
  return {
    what,
    before: kind === 'added' ? undefined : (before ?? ''),
    after: after ?? patch?.join('\n') ?? detail ?? '',
  };
}
