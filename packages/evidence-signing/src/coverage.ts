import { AREAS } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type Check, failed, passed } from './check.ts';
import type { Predicate } from './statement.ts';

/** Whether the evidence is of a whole gate. Evidence with no shard and no `--only` needs no such check. */
export function checkCoverage(predicates: readonly Predicate[], allowPartial: boolean): Check[] {
  const reports = predicates.map(({ report }) => report);
  if (reports.every(({ shard, only }) => !shard && !only)) return [];
  if (reports.every(({ targets }) => targets.length === 0))
    return [failed('coverage', 'not-ready', 'not ready: the gate tested no target')];
  const reason = whyPartial(predicates);
  if (!reason) return [passed('coverage', `every area, and ${plural(reports[0]?.shard?.count ?? 1, 'shard')} in all`)];
  if (allowPartial) return [passed('coverage', `partial, which was allowed: ${reason}`)];
  const detail = ['Give the evidence of a whole gate or of all its shards, or pass --allow-partial.'];
  return [{ ...failed('coverage', 'partial', `partial: ${reason}`), detail }];
}

function whyPartial(predicates: readonly Predicate[]): string | undefined {
  const reports = predicates.map(({ report }) => report);
  const only = reports.find(({ only }) => only && !AREAS.every((area) => only.includes(area)))?.only;
  if (only) return `the gate judged only ${only.join(', ')}`;
  const count = reports[0]?.shard?.count ?? 1;
  if (new Set(predicates.map(splitOf)).size > 1) return 'the files are not shards of one split of the same targets';
  const shards = new Map(reports.map(({ shard, targets }) => [shard?.index ?? 1, targets]));
  const paths = [...shards.values()].flat().map(({ path }) => path);
  // Targets are dealt to shards in turn, so one that is in two of them shows that the gates found different targets.
  if (new Set(paths).size < paths.length) return 'two shards tested the same target, so they are of different splits';
  const given = [...shards.keys()].sort((a, b) => a - b).join(', ');
  return shards.size < count ? `the evidence is of shard ${given} of ${count} only` : undefined;
}

/** Every shard signs all the folders and archives that the gate was given, but only its own remote servers and wheels. */
const splitOf = ({ report, artifacts }: Predicate): string =>
  JSON.stringify([
    report.shard?.count ?? 1,
    artifacts.flatMap((each) => (each.kind === 'remote' || each.builtFrom ? [] : each.name)).sort(),
  ]);
