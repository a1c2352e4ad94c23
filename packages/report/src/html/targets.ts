import { HOST_IDS, type Report, type TargetReport } from '@plugproof/core';
import { watchLines } from '../summary/behaviour.ts';
import { scriptSections } from '../summary/scripts.ts';
import { foldServers } from '../summary/server.ts';
import {
  areaPhrase,
  FEW_TARGETS,
  shownAreas,
  supportOf,
  supportPhrase,
  targetOrigin,
  targetProblems,
  targetTitle,
  trustRows,
} from '../summary/target.ts';
import { MARKS, phrase, VERDICT_TONES } from '../summary/tone.ts';
import { hostName, joined } from '../summary/words.ts';
import { activityPart } from './activity.ts';
import { changesPart } from './changes.ts';
import { aside, facts, type HtmlContent, html, status, table } from './markup.ts';
import { serverPart } from './server.ts';

const verdictOf = ({ verdict }: TargetReport) => status(phrase(verdict, VERDICT_TONES[verdict]));

/** Targets by hosts, those that need attention first. */
export function matrixSection({ targets }: Report): HtmlContent {
  if (targets.length < 2) return false;
  const hosts = HOST_IDS.filter((id) => targets.some((target) => target.compatibility.some(({ host }) => host === id)));
  const rank = (target: TargetReport) => (target.verdict !== 'pass' ? 0 : targetProblems(target) ? 1 : 2);
  const rows = [...targets.entries()]
    .sort(([, a], [, b]) => rank(a) - rank(b))
    .map(([index, target]) => [
      html`<a href="#target-${index}">${target.path}</a><div class="muted">${targetProblems(target)}</div>`,
      verdictOf(target),
      ...hosts.map((id) => {
        const support = supportOf(target).find(({ host }) => host === id);
        if (!support) return false;
        const { text, tone } = supportPhrase(support);
        return html`<b class="${tone}" role="img" aria-label="${text}" title="${joined([text, ...support.reasons], '; ')}">${MARKS[tone]}</b>`;
      }),
    ]);
  return html`<section id="targets"><h2>Targets <small class="muted">✓ loads · ! loads in part · ✗ does not load · – not checked, or not for that host</small></h2>
    <div class="${rows.length > 12 && 'tall'}">${table(['Target', 'Verdict', ...hosts.map(hostName)], rows, 'matrix')}</div></section>`;
}

export function targetSection(target: TargetReport, index: number, targets: readonly TargetReport[]): HtmlContent {
  const heading = html`<h2>${targetTitle(target)} <small class="muted">${targetOrigin(target)}</small></h2>`;
  const areas = shownAreas(target).map(
    (area) => html`<li><div class="name">${area.area} ${status(areaPhrase(area))}</div></li>`,
  );
  const hosts = supportOf(target).map(
    (
      host,
    ) => html`<li class="${!host.targeted && host.status !== 'loads' && 'idle'}"><div class="name">${hostName(host.host)} ${status(supportPhrase(host))}</div>
      ${host.reasons.map((reason) => html`<small>${reason}</small>`)}</li>`,
  );
  const overview = html`<div id="target-${index}"><h4>Areas</h4><ul class="tiles">${areas}</ul></div>
    ${hosts.length > 0 && html`<h4>Hosts</h4><ul class="tiles">${hosts}</ul>`}
    ${facts(trustRows(target))}`;
  const servers = foldServers(target.servers).map((server) => serverPart(server, target));
  const scripts = scriptSections(target, true, watchLines).map(
    ({ title, summary, rows, behaviour }) =>
      html`<h3>${title} ${aside(summary)}</h3>${facts(rows)}${activityPart(behaviour, title === 'Hooks' ? 'hook' : 'script')}`,
  );
  const body = [overview, changesPart(target), servers, scripts];
  if (targets.length <= FEW_TARGETS) return html`<section>${heading}${body}</section>\n`;
  return html`<section><details class="target"><summary>${heading} <small>${verdictOf(target)}</small></summary>${body}</details></section>\n`;
}
