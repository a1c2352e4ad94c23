import { isAbsolute } from 'node:path';
import { compareText } from '@plugproof/core';
import { allowsEndpoint, listedPort, spell, spellEndpoint, withoutTelemetry } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import { isWithin } from '../paths.ts';
import type { Gated } from './gate-one.ts';
import { mountsNamedBy } from './named-paths.ts';

/** What a server seemed to want in the gate, and was not granted. */
export interface Suggestions {
  /** As `--allow-host` takes them. */
  readonly hosts: readonly string[];
  /** Hosts that it tried too, and that only collect usage data. */
  readonly telemetry: readonly string[];
  /** As `--mount` takes them: paths that it was told of and cannot see, and mounts that it tried to write to. */
  readonly mounts: readonly string[];
  /** The variables for which the gate made up a value. */
  readonly variables: readonly string[];
}

export function suggestionsOf(gates: readonly Gated[], workload: Workload): Suggestions {
  const { network, secrets, values, command, sharedPaths = [] } = workload;
  const servers = gates.flatMap(({ report }) => report.targets.flatMap((target) => target.servers));
  const records = servers.flatMap(({ behaviour }) => behaviour ?? []);
  const forItsWork = records.flatMap((record) => withoutTelemetry(record).network.map(({ host }) => host));
  const isTelemetryHost = (host: string) => !forItsWork.includes(host);
  const tried = records
    .flatMap((record) => record.network)
    // Our made-up values and decoys name hosts there.
    .filter(({ host }) => !host.endsWith('.invalid'))
    .filter(({ host, port, allowed }) => !allowed && !allowsEndpoint(network, host, port ?? 443));
  const spelt = ({ host, port }: (typeof tried)[number]) => spellEndpoint(host, listedPort(port).port);
  const sorted = (names: readonly string[]) => [...new Set(names)].sort(compareText);
  const madeUp = gates.flatMap(({ result }) => result?.placeholders ?? []);
  const refused = records.flatMap(({ writes }) => writes).filter(({ outcome }) => outcome === 'refused');
  const readOnly = sharedPaths.filter(
    ({ path, writable }) => !writable && refused.some((write) => isAbsolute(write.path) && isWithin(path, write.path)),
  );
  const texts = [
    ...(command?.args ?? []).map(spell),
    ...Object.entries(values).map(([name, word]) => `${name}=${spell(word)}`),
  ];
  return {
    // In an image, a path is the image's own.
    mounts: [
      ...(command?.container ? [] : mountsNamedBy(texts, sharedPaths)),
      ...readOnly.map(({ path }) => `${path}:rw`),
    ],
    hosts: sorted(tried.filter(({ host }) => !isTelemetryHost(host)).map(spelt)),
    telemetry: sorted(tried.filter(({ host }) => isTelemetryHost(host)).map(spelt)),
    variables: sorted(madeUp.filter((name) => !secrets.includes(name) && !(name in values))),
  };
}
