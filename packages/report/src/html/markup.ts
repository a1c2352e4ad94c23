import { escapeMarkup } from '../escape.ts';
import { MARKS, type Phrase, type Row } from '../summary/tone.ts';

/** Markup that is already safe. */
export class Html {
  readonly source: string;
  constructor(source: string) {
    this.source = source;
  }
}

export type HtmlContent = Html | string | number | false | undefined | readonly HtmlContent[];

function toSource(content: HtmlContent): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(toSource).join('');
  return content === false || content === undefined ? '' : escapeMarkup(String(content));
}

/** A template in which every value is text, unless it came from this function too. */
export const html = (parts: TemplateStringsArray, ...values: readonly HtmlContent[]): Html =>
  new Html(parts.map((part, index) => part.replace(/\n\s+/g, '\n') + toSource(values[index])).join(''));

/** Text with its line breaks, for an element that keeps white space. */
export const prose = (text: string): Html => new Html(text.split(/\r?\n/).map(escapeMarkup).join('\n'));

/** The mark says what the colour says, for print and for readers who do not see colour. */
export const status = ({ text, tone }: Phrase): Html =>
  html`<span class="status ${tone}"><span aria-hidden="true">${MARKS[tone]}</span> ${text}</span>`;

export const aside = ({ text, tone }: Phrase): Html =>
  html`<small class="${tone === 'plain' ? 'muted' : tone}">${text}</small>`;

export const facts = (rows: readonly Row[]): HtmlContent =>
  rows.length > 0 &&
  html`<dl>${rows.map(
    ({ label, lines }) =>
      html`<dt>${label}</dt><dd>${lines.map(({ text, tone }) => html`<div class="${tone}">${text}</div>`)}</dd>`,
  )}</dl>`;

export const table = (
  head: readonly string[],
  rows: readonly (readonly HtmlContent[])[],
  className = '',
): HtmlContent =>
  rows.length > 0 &&
  html`<div class="scroll"><table class="${className}">
    <thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</tbody>
  </table></div>`;

export const fold = (title: HtmlContent, content: HtmlContent): HtmlContent =>
  content && html`<details class="fold"><summary>${title}</summary>${content}</details>`;
