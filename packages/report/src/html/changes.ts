import type { Change, TargetReport } from '@plugproof/core';
import {
  bumpPhrase,
  changeGroups,
  changeWords,
  comparedFindingRows,
  listRows,
  patchTone,
  rewording,
} from '../summary/changes.ts';
import { hasManyServers } from '../summary/server.ts';
import { aside, facts, fold, type HtmlContent, html, prose } from './markup.ts';

const SHOWN_NAMES = 12;

export function changesPart({ changes, servers }: TargetReport): HtmlContent {
  if (!changes) return false;
  const groups = changeGroups(changes).map((group) => {
    const items = group.items.map((change) => {
      const [subject, name, rest] = changeWords(change, group, hasManyServers(servers));
      return html`<div class="change"><span class="muted">${subject}</span><code>${name}</code>${rest}</div>${edit(change)}${patch(change)}`;
    });
    return html`<dt><span class="tag ${group.tone === 'plain' ? 'muted' : group.tone}">${group.label}</span></dt><dd>${items}</dd>`;
  });
  const isCut = [changes.files, changes.installed].some((lists) =>
    Object.values(lists ?? {}).some((names) => names.length > SHOWN_NAMES + 1),
  );
  return html`<h3>Changes ${aside(bumpPhrase(changes))}</h3>
    <dl>${groups}</dl>${facts([...listRows(changes, SHOWN_NAMES), ...comparedFindingRows(changes)])}
    ${isCut && fold('Every file and package', facts(listRows(changes, Infinity)))}`;
}

function edit({ before = '', after = '' }: Change): HtmlContent {
  const { lead, removed, added, trail } = rewording(before, after);
  const marked = [removed && html`<del>${prose(removed)}</del>`, added && html`<ins>${prose(added)}</ins>`];
  return (removed || added) && html`<div class="prose">${prose(lead)}${marked}${prose(trail)}</div>`;
}

const patch = ({ patch: lines }: Change): HtmlContent =>
  lines && html`<pre class="patch">${lines.map((line) => html`<div class="${patchTone(line)}">${line}</div>`)}</pre>`;
