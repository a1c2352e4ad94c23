import type { RunReport } from '@plugproof/core';
import { type Content, html, prose, status } from '../html/markup.ts';
import { hero, page } from '../html/page.ts';
import {
  alerts,
  claimLead,
  closingNotes,
  expectationLines,
  gapLead,
  introduction,
  narrativeLabel,
  paragraphsOf,
  runSummary,
  source,
} from './words.ts';

export function runHtml(run: RunReport): string {
  const { title, verdict, claims, gaps, narrative } = run;
  const section = (name: string, parts: readonly Content[]) =>
    parts.length > 0 && html`<section><h2>${name}</h2>${parts}</section>\n`;
  const step = (id: string, lead: Content, text: string) =>
    html`<h3 id="step-${id}">${id}</h3><p>${lead}</p><pre>${prose(text)}</pre>
      ${expectationLines(run, id).map((line) => html`<div>${status(line)}</div>`)}\n`;
  const cited = (text: string) =>
    text.split(/(\[[\w-]+\])/).map((part) => {
      const claim = claims.find(({ id }) => part === `[${id}]`);
      return claim ? html`<a href="#step-${claim.id}">${part}</a>` : part;
    });
  const told = narrative
    ? [
        html`<p class="muted">${narrativeLabel(run)}</p>`,
        ...paragraphsOf(narrative).map((text) => html`<p>${cited(text)}</p>`),
      ]
    : [];
  const results = claims.map((claim, index) => {
    const mark = html`<sup><a id="ref-${claim.id}" href="#source-${claim.id}" role="doc-noteref">${index + 1}</a></sup>`;
    return step(claim.id, html`${claimLead(claim)}:${mark}`, claim.text);
  });
  const sources = claims.map(
    (claim) =>
      html`<li id="source-${claim.id}">${source(claim)} <a href="#ref-${claim.id}" role="doc-backlink">↩</a></li>`,
  );
  const body = [
    hero({ verdict, title, summary: runSummary(run), alerts: alerts(run) }),
    introduction(run).map((text) => html`<p>${text}</p>`),
    section('Narrative', told),
    section('Results', results),
    section(
      'Gaps',
      gaps.map((gap) => step(gap.id, gapLead(gap), gap.reason)),
    ),
    section(
      'Notes',
      closingNotes(run).map((note) => html`<p class="muted">${note}</p>`),
    ),
    section('Sources', sources.length > 0 ? [html`<ol class="muted">${sources}</ol>`] : []),
  ];
  return page({ title, body });
}
