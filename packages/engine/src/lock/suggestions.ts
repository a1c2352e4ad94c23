import { compareText, PLACEHOLDER_HOST } from '@plugproof/core';
import { allowsEndpoint, withoutTelemetry } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Gated } from './gate-one.ts';

/** What a server seemed to want in the gate, and was not granted. */
export interface Suggestions {
  /** As `--allow-host` takes them. */
  readonly hosts: readonly string[];
  /** Hosts that it tried too, and that only collect usage data. */
  readonly telemetry: readonly string[];
  /** The variables for which the gate made up a value. */
  readonly variables: readonly string[];
}

export function suggestionsOf(gates: readonly Gated[], { network, secrets, values }: Workload): Suggestions {
  const servers = gates.flatMap(({ report }) => report.targets.flatMap((target) => target.servers));
  const records = servers.flatMap(({ behaviour }) => behaviour ?? []);
  const forItsWork = records.flatMap((record) => withoutTelemetry(record).network.map(({ host }) => host));
  const isTelemetryHost = (host: string) => !forItsWork.includes(host);
  const tried = records
    .flatMap((record) => record.network)
    .filter(({ host }) => !host.endsWith(PLACEHOLDER_HOST))
    .filter(({ host, port, allowed }) => !allowed && !allowsEndpoint(network, host, port ?? 443));
  const spelt = ({ host, port }: (typeof tried)[number]) => {
    const name = host.includes(':') ? `[${host}]` : host;
    return port === undefined || port === 80 || port === 443 ? name : `${name}:${port}`;
  };
  const sorted = (names: readonly string[]) => [...new Set(names)].sort(compareText);
  const madeUp = gates.flatMap(({ result }) => result?.placeholders ?? []);
  return {
    hosts: sorted(tried.filter(({ host }) => !isTelemetryHost(host)).map(spelt)),
    telemetry: sorted(tried.filter(({ host }) => isTelemetryHost(host)).map(spelt)),
    variables: sorted(madeUp.filter((name) => !secrets.includes(name) && !(name in values))),
  };
}
