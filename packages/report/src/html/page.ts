import { sha256, type Verdict } from '@plugproof/core';
import { VERDICT_TONES } from '../summary/tone.ts';
import { Html, type HtmlContent, html } from './markup.ts';
import { STYLE } from './style.ts';

interface Page {
  readonly title: string;
  readonly body: HtmlContent;
  /** Our own code, never anything from a report. */
  readonly script?: string;
}

const hashSource = (code: string): string => `'sha256-${Buffer.from(sha256(code), 'hex').toString('base64')}'`;

/** One self-contained file. Its policy lets the browser fetch nothing, and run only this style and script. */
export function page({ title, body, script }: Page): string {
  const policy = `default-src 'none'; style-src ${hashSource(STYLE)}; script-src ${script ? hashSource(script) : "'none'"}; img-src data:; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <link rel="icon" href="data:,">
    <style>${new Html(STYLE)}</style>
    </head>
    <body><main>${body}</main>${script && html`<script>${new Html(script)}</script>`}</body>
    </html>\n`.source;
}

interface Hero {
  readonly verdict: Verdict;
  readonly title: string;
  readonly summary: string;
  readonly alerts?: readonly string[];
}

export const hero = ({ verdict, title, summary, alerts = [] }: Hero): Html =>
  html`<header class="hero ${VERDICT_TONES[verdict]}">
    <div class="verdict">${verdict.toUpperCase()}</div>
    <div><h1>${title}</h1><p>${summary}</p></div>
  </header>
  ${alerts.map((text) => html`<p class="alert" role="alert">${text}</p>`)}`;
