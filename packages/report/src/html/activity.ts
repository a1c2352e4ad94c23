import type { Behaviour, UpstreamRequest } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type Activity, activitiesOf } from '../summary/activity.ts';
import type { Act } from '../summary/acts.ts';
import { phasesOf } from '../summary/behaviour.ts';
import { addressOf, answersOf, byHost, type Datum, dataIn, requestParts } from '../summary/requests.ts';
import { phrase } from '../summary/tone.ts';
import { someOf } from '../summary/words.ts';
import { facts, fold, type HtmlContent, html, table } from './markup.ts';

/** How many entries a cell shows before it folds the rest. */
const SHOWN = 4;
const SHOWN_ARGUMENTS = 8;

/** Which host got which data, and then what happened during each tool or script. `actor` heads the first column. */
export function activityPart(behaviour: Behaviour | undefined, actor: string): HtmlContent {
  if (!behaviour) return false;
  const activities = activitiesOf(behaviour);
  const flows = byHost(behaviour.requests ?? []).map(({ host, requests, data }) => [
    html`<code>${host}</code><div class="muted">${plural(requests.length, 'request')} · ${answersOf(requests)}</div>`,
    data.length > 0 ? chips(data) : html`<span class="muted">no key, decoy or argument was found in them</span>`,
    phasesOf(requests),
  ]);
  const columns = COLUMNS.map(([title, cellOf]) => ({ title, cells: activities.map(cellOf) })).filter(({ cells }) =>
    cells.some((cell) => cell.length > 0),
  );
  const rows = activities.map(({ phase }, index) => [
    phase.startsWith('tool:') ? html`<code>${phase.slice('tool:'.length)}</code>` : phase,
    ...columns.map(({ cells }) => some(cells[index] ?? [])),
  ]);
  return [
    flows.length > 0 && html`<h4>Where the data went</h4>${table(['Host', 'Got', 'During'], flows, 'stack flows')}`,
    rows.length > 0 &&
      html`<h4>What each ${actor} touched</h4>
      <div class="${rows.length > 12 && 'tall'}">${table(['During', ...columns.map(({ title }) => title)], rows, 'stack acts')}</div>`,
  ];
}

const actsAbout = ({ acts }: Activity, about: Act['about']): HtmlContent[] =>
  acts.filter((act) => act.about === about).map(({ text, tone }) => html`<div class="${tone}">${text}</div>`);

const COLUMNS: readonly (readonly [string, (activity: Activity) => HtmlContent[]])[] = [
  ['Network', (activity) => [...activity.requests.map(requestEntry), ...actsAbout(activity, 'network')]],
  ['Files', (activity) => actsAbout(activity, 'files')],
  ['Programs', (activity) => actsAbout(activity, 'programs')],
];

const some = (entries: readonly HtmlContent[]): HtmlContent =>
  entries.length <= SHOWN + 1
    ? entries
    : [entries.slice(0, SHOWN), fold(`${entries.length - SHOWN} more`, entries.slice(SHOWN))];

/** A key would be on every line, so it shows only in the details, unless it leaked. */
function requestEntry(request: UpstreamRequest): HtmlContent {
  const parts = requestParts(request).map(([label, names]) => ({ label, lines: [phrase(names)] }));
  const data = dataIn([request]);
  const carried = data.map(({ text, where, tone }) => phrase(`${text}, in the ${where}`, tone));
  const rows = [
    ...parts,
    { label: 'carries', lines: carried },
    { label: 'answer', lines: [phrase(answersOf([request]))] },
  ];
  return html`<details class="request"><summary><code><b>${request.method}</b> <span class="muted">${addressOf(request)}</span>${request.path}</code> ${chips(data.filter(({ tone }) => tone !== 'warn'))}</summary>
    ${facts(rows.filter(({ lines }) => lines.length > 0))}</details>`;
}

/** Each key and decoy on its own, and the arguments as one. */
function chips(data: readonly Datum[]): HtmlContent {
  const args = data.filter(({ kind }) => kind === 'argument').map(({ name }) => name);
  return [
    data
      .filter(({ kind }) => kind !== 'argument')
      .map(({ text, tone, where }) => html`<span class="tag ${tone}" title="in the ${where}">${text}</span>`),
    args.length > 0 &&
      html`<span class="tag given">${args.length > 1 ? 'arguments' : 'argument'} ${someOf(args, SHOWN_ARGUMENTS)}</span>`,
  ];
}
