import { type HtmlContent, html, prose, status } from '../html/markup.ts';
import { hero, page } from '../html/page.ts';
import type { RunWords, StepWords } from './words.ts';

const section = (name: string, parts: readonly HtmlContent[]) =>
  parts.length > 0 && html`<section><h2>${name}</h2>${parts}</section>\n`;

const muted = (text: string) => html`<p class="muted">${text}</p>`;

const step = ({ id, lead, text, expectations }: StepWords, mark?: HtmlContent) =>
  html`<h3 id="step-${id}">${id}</h3><p>${lead}${mark}</p><pre>${prose(text)}</pre>
    ${expectations.map((line) => html`<div>${status(line)}</div>`)}\n`;

export function runHtml(run: RunWords): string {
  const { title, narrative } = run;
  const cited = (text: string) =>
    text.split(/(\[[\w-]+\])/).map((part) => {
      const result = run.results.find(({ id }) => part === `[${id}]`);
      return result ? html`<a href="#step-${result.id}">${part}</a>` : part;
    });
  const told = narrative
    ? [muted(narrative.label), narrative.paragraphs.map((text) => html`<p>${cited(text)}</p>`)]
    : [];
  const results = run.results.map((result, index) =>
    step(
      result,
      html`:<sup><a id="ref-${result.id}" href="#source-${result.id}" role="doc-noteref">${index + 1}</a></sup>`,
    ),
  );
  const gaps = run.gaps.map((gap) => step(gap));
  const sources = run.results.map(
    ({ id, source }) => html`<li id="source-${id}">${source} <a href="#ref-${id}" role="doc-backlink">↩</a></li>`,
  );
  const body = [
    hero(run),
    run.introduction.map((text) => html`<p>${text}</p>`),
    section('Narrative', told),
    section('Results', results),
    section('Gaps', gaps),
    section('Notes', run.notes.map(muted)),
    section('Sources', sources.length > 0 ? [html`<ol class="muted">${sources}</ol>`] : []),
  ];
  return page({ title, body });
}
