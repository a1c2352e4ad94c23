// The probe knows only what a server answered. What the sandbox saw meanwhile can change what that answer means.
import type { Behaviour, ScorecardRow } from '@plugproof/core';
import { unreachedHost, withoutTelemetry } from '@plugproof/core/internal';
import type { Failure, Observation } from '@plugproof/runtime-probe';

type Call = Observation['calls'][number];

const phaseOf = ({ kind, name }: Call) => `${kind}:${name}`;

/** `lackBehind` says what the sandbox lacked, if that is why a call ended the server. */
export function settleCalls(
  observation: Observation,
  records: readonly Behaviour[],
  lackBehind: (ending: Failure) => string | undefined,
): Observation {
  const excused = new Map((observation.endings ?? []).map((ending) => [ending.phase, lackBehind(ending)]));
  const endings = observation.endings?.filter(({ phase }) => excused.get(phase) === undefined);
  const calls = observation.calls.map((call): Call => {
    const lack = excused.get(phaseOf(call));
    return lack ? { ...call, status: 'not-checked', reason: `the server ended: ${lack}` } : withRefusal(call, records);
  });
  const unchecked = calls.filter((call, index) => call.status !== observation.calls[index]?.status);
  const { failure, violations, scorecard } = observation;
  return {
    ...observation,
    failure: failure?.inCall ? endings?.find(({ inCall }) => inCall === 'fatal') : failure,
    endings,
    calls,
    // A tool that takes our refusal for data may well pass it on in the wrong shape.
    violations: violations.map((violation) =>
      violation.check === 'output-mismatch' && unchecked.some(({ name }) => name === violation.subject)
        ? { ...violation, severity: 'warning' }
        : violation,
    ),
    scorecard: unchecked.length > 0 ? scorecard.map((row) => restated(row, calls)) : scorecard,
  };
}

function withRefusal(call: Call, records: readonly Behaviour[]): Call {
  if (call.code === 'not-called' || call.code === 'ended') return call;
  const needed = call.status === 'pass' || call.code === 'refused' ? records.map(withoutTelemetry) : records;
  const host = needed.map((record) => refusedDuring(phaseOf(call), record)).find(Boolean);
  if (!host) return call;
  if (call.code === 'threw' || call.code === 'timed-out') return { ...call, status: 'not-checked' };
  // The tool's own words are kept, since rules look in them for a missing file.
  const words = call.code === 'refused' ? ` (${call.reason?.replace(/^refused: /, '')})` : '';
  return {
    ...call,
    status: 'not-checked',
    code: 'request-refused',
    reason: `its request to ${host} was refused${words}`,
  };
}

/** A connection that is kept open is listed once, but each request on it has its own phase. */
function refusedDuring(phase: string, record: Behaviour): string | undefined {
  const own = <T extends { readonly phase: string }>(events: readonly T[] = []) =>
    events.filter((event) => event.phase === phase);
  const [network, requests, unread] = [own(record.network), own(record.requests), own(record.unread)];
  const refused = requests.find(({ answer }) => answer === 'refused');
  return (refused ?? unreachedHost({ ...record, network, requests, unread }))?.host;
}

const KINDS: Readonly<Record<string, Call['kind']>> = {
  'tools/call': 'tool',
  'resources/read': 'resource',
  'prompts/get': 'prompt',
};

function restated(row: ScorecardRow, calls: readonly Call[]): ScorecardRow {
  const own = calls.filter(({ kind }) => row.status !== 'not-checked' && kind === KINDS[row.id]);
  if (own.length === 0 || own.some(({ status }) => status === row.status)) return row;
  if (own.some(({ status }) => status === 'pass')) return { ...row, status: 'pass', reason: undefined };
  return { ...row, status: 'not-checked', reason: `${own[0]?.name}: ${own[0]?.reason}` };
}
