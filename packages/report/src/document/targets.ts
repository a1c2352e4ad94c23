import { type Behaviour, type Report, type ServerReport, type TargetReport, truncate } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { during } from '../summary/acts.ts';
import { bumpPhrase, changeRows } from '../summary/changes.ts';
import { likeTargets } from '../summary/overview.ts';
import { requestPhrase } from '../summary/requests.ts';
import { scriptSections } from '../summary/scripts.ts';
import {
  byCost,
  checkName,
  checkStatus,
  checksOf,
  foldServers,
  hasManyServers,
  outcomePhrase,
  serverRows,
  serverTitle,
  tally,
  toolHint,
} from '../summary/server.ts';
import {
  areaPhrase,
  FEW_TARGETS,
  hasStory,
  isClean,
  shownAreas,
  supportOf,
  supportPhrase,
  targetOrigin,
  targetTitle,
  trustRows,
} from '../summary/target.ts';
import { type Phrase, phrase, VERDICT_TONES } from '../summary/tone.ts';
import { hostName, someOf, textOf, thousands } from '../summary/words.ts';
import type { Block } from './model.ts';

export function targetBlocks({ targets }: Report, verbose: boolean): Block[] {
  if (targets.length <= FEW_TARGETS || verbose) return targets.flatMap((target) => section(target, verbose));
  const rows = likeTargets(targets).map(({ paths, verdict, text }) => [
    phrase(someOf(paths, 6)),
    phrase(verdict, VERDICT_TONES[verdict]),
    phrase(text),
  ]);
  const clean = targets.filter(isClean).length;
  return [
    { kind: 'heading', level: 2, text: 'Targets' },
    { kind: 'text', text: clean > 0 ? `${plural(clean, 'target')} passed with no error or warning.` : '' },
    { kind: 'table', head: ['Target', 'Verdict', 'What stands out'], rows },
    ...targets.filter(hasStory).flatMap((target) => section(target, false)),
  ];
}

function section(target: TargetReport, verbose: boolean): Block[] {
  const areas = shownAreas(target).map((area) => [phrase(area.area), areaPhrase(area)]);
  const half = Math.ceil(areas.length / 2);
  const hosts = supportOf(target).map((host) => [
    phrase(hostName(host.host)),
    supportPhrase(host),
    phrase(host.reasons.join('; '), host.targeted ? 'plain' : 'muted'),
  ]);
  return [
    { kind: 'heading', level: 2, text: targetTitle(target) },
    { kind: 'text', text: targetOrigin(target), tone: 'muted' },
    {
      kind: 'table',
      head: ['Area', 'Status', 'Area', 'Status'],
      rows: areas.slice(0, half).map((left, index) => [...left, ...(areas[half + index] ?? [phrase(''), phrase('')])]),
    },
    { kind: 'table', head: ['Host', 'Support', 'Why'], rows: hosts },
    { kind: 'rows', rows: trustRows(target) },
    ...changeBlocks(target, verbose),
    ...foldServers(target.servers).flatMap((server) => serverBlocks(server, target, verbose)),
    ...scriptSections(target, verbose).flatMap(({ title, summary, rows, behaviour }): Block[] => [
      { kind: 'heading', level: 3, text: title },
      { kind: 'rows', rows: [{ label: 'Outcome', lines: [summary] }, ...rows] },
      ...requestBlocks(behaviour, verbose),
    ]),
  ];
}

function changeBlocks({ changes, servers }: TargetReport, verbose: boolean): Block[] {
  if (!changes) return [];
  return [
    { kind: 'heading', level: 3, text: 'Changes' },
    { kind: 'text', ...bumpPhrase(changes) },
    { kind: 'rows', rows: changeRows(changes, hasManyServers(servers), verbose) },
  ];
}

const folded = (title: string, head: string[], rows: Phrase[][]): Block[] =>
  rows.length > 0 ? [{ kind: 'fold', title, blocks: [{ kind: 'table', head, rows }] }] : [];

/** With `verbose`, the summary has each request already. */
function requestBlocks(behaviour: Behaviour | undefined, verbose: boolean): Block[] {
  const requests = verbose ? [] : (behaviour?.requests ?? []);
  const rows = requests.map((request) => [phrase(during(request.phase)), requestPhrase({ ...request, headers: [] })]);
  return folded(plural(rows.length, 'request'), ['During', 'Request'], rows);
}

function serverBlocks(server: ServerReport, target: TargetReport, verbose: boolean): Block[] {
  const tools = byCost(server).map((tool) => [
    phrase(tool.name),
    phrase(tool.tokens === undefined ? '' : thousands(tool.tokens)),
    phrase(toolHint(tool)?.text ?? ''),
    phrase(truncate(textOf(tool.description).replace(/\s+/g, ' '), verbose ? Infinity : 160)),
  ]);
  const all = checksOf(server);
  const checks = all
    .filter((row) => verbose || row.status !== 'pass')
    .map((row) => [phrase(checkName(row)), checkStatus(row), phrase(row.reason ?? '')]);
  return [
    { kind: 'heading', level: 3, text: `Server ${serverTitle(server, target.servers)}` },
    { kind: 'rows', rows: [{ label: 'Outcome', lines: [outcomePhrase(server)] }, ...serverRows(server, verbose)] },
    ...requestBlocks(server.behaviour, verbose),
    ...folded(plural(tools.length, 'tool'), ['Tool', 'Tokens', 'Declared', 'Description'], tools),
    ...folded(`Checks and calls: ${tally(all)}`, ['Check', 'Status', 'Reason'], checks),
  ];
}
