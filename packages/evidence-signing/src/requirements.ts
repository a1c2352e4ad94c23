import { plural, type Report, type ServerReport } from '@plugproof/core';
import { type Check, failed, passed } from './check.ts';

const NOT_READY: Readonly<Record<string, string>> = {
  fail: 'the gate failed',
  refused: 'the gate was refused by policy',
  incomplete: 'the gate was incomplete',
};

const serversOf = (report: Report): ServerReport[] => report.targets.flatMap((target) => target.servers);

/** A server that hosts start in different ways has an entry for each. It counts once, as on the gate's last line. */
const countOf = ({ targets }: Report, counts: (server: ServerReport) => boolean = () => true): number =>
  targets.flatMap(({ servers }) =>
    [...new Set(servers.map(({ name }) => name))].filter((name) =>
      servers.every((each) => each.name !== name || counts(each)),
    ),
  ).length;

const isProbed = ({ outcome }: ServerReport): boolean => outcome === 'probed';

const listed = (servers: readonly ServerReport[], why: (server: ServerReport) => string): string =>
  [...new Set(servers.map((server) => `${server.name} (${why(server)})`))].join(', ');

export function checkVerdict(report: Report): Check {
  const verdict = [report, ...report.targets].map((part) => part.verdict).find((each) => each !== 'pass');
  if (verdict !== undefined || report.verdict !== 'pass') {
    return failed('verdict', 'not-ready', `not ready: ${NOT_READY[String(verdict)] ?? 'the verdict is unknown'}`);
  }
  if (report.targets.length === 0) return failed('verdict', 'not-ready', 'not ready: the gate tested no target');
  const count = countOf(report);
  const facts = [
    count > 0 && `${countOf(report, isProbed)} of ${plural(count, 'server')} probed`,
    report.waived?.length > 0 && `${plural(report.waived.length, 'finding')} waived`,
    report.shard && `shard ${report.shard.index} of ${report.shard.count} only`,
  ].filter(Boolean);
  return passed('verdict', `the gate passed${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`);
}

export function checkSandbox(report: Report): Check {
  const servers = serversOf(report);
  const loose = servers.filter((server) => server.sandbox?.verified !== true);
  if (loose.length > 0) {
    const why = (server: ServerReport) =>
      server.sandbox
        ? `sandbox ${server.sandbox.backend}`
        : server.outcome === 'not-started'
          ? 'not started'
          : 'no sandbox';
    return failed('sandbox', 'no-sandbox', `did not run in a verified sandbox: ${listed(loose, why)}`);
  }
  if (servers.length === 0) return passed('sandbox', 'the target has no server, so nothing ran');
  const backends = new Set(servers.map((server) => server.sandbox?.backend));
  return passed(
    'sandbox',
    `${plural(countOf(report), 'server')} ran in a verified sandbox (${[...backends].join(', ')})`,
  );
}

/** A gate can pass on the files alone, with `--no-run`. */
export function checkProbed(report: Report): Check {
  const idle = serversOf(report).filter((server) => !isProbed(server));
  if (idle.length > 0)
    return failed(
      'runtime',
      'not-run',
      `not run and probed: ${listed(idle, ({ outcome }) => outcome.replace('-', ' '))}`,
    );
  const count = countOf(report);
  return passed(
    'runtime',
    count > 0 ? `${plural(count, 'server')} ran and answered the probe` : 'the target has no server, so nothing ran',
  );
}

/** A declared runtime is only the operator's word, so it never counts. */
export function checkRuntime(report: Report, runtime: string): Check {
  const seen = ({ sandbox }: ServerReport) =>
    [sandbox?.runtime?.detected, sandbox?.verified ? sandbox.backend : undefined].filter((name) => name !== undefined);
  const servers = serversOf(report);
  if (servers.length === 0) return failed('runtime', 'other-runtime', `no server ran, so none ran in ${runtime}`);
  const others = servers.filter((server) => !seen(server).some((name) => name.toLowerCase() === runtime.toLowerCase()));
  if (others.length === 0) return passed('runtime', `${plural(countOf(report), 'server')} ran in ${runtime}`);
  const names = listed(others, (server) => seen(server).join(', ') || 'none detected');
  return failed('runtime', 'other-runtime', `did not run in ${runtime}: ${names}`);
}

const CLOCK_SKEW_MS = 5 * 60_000;

export function checkAge(createdAt: string, maxAgeMs: number, now: Date): Check {
  const age = now.getTime() - Date.parse(createdAt);
  if (!(age >= -CLOCK_SKEW_MS)) return failed('age', 'too-old', `its date, ${createdAt}, is not in the past`);
  return age > maxAgeMs
    ? failed('age', 'too-old', `too old: signed ${spoken(age)} ago, and the limit is ${spoken(maxAgeMs)}`)
    : passed('age', `signed ${spoken(Math.max(age, 0))} ago`);
}

function spoken(ms: number): string {
  const units = [
    ['day', 86_400_000],
    ['hour', 3_600_000],
    ['minute', 60_000],
  ] as const;
  const [unit, size] = units.find(([, each]) => ms >= each) ?? ['second', 1000];
  return plural(Math.round((ms / size) * 10) / 10, unit);
}
