import { plural, type ServerReport, type TargetReport } from '@plugproof/core';
import {
  byCost,
  checkName,
  checksOf,
  outcomePhrase,
  serverRows,
  serverTitle,
  tally,
  toolHints,
} from '../summary/server.ts';
import { CHECK_TONES, phrase } from '../summary/tone.ts';
import { textOf, thousands } from '../summary/words.ts';
import { type Content, facts, fold, html, prose, status, table } from './markup.ts';

export function serverPart(server: ServerReport, target: TargetReport): Content {
  const { text, tone } = outcomePhrase(server);
  const { prompts = [], resources = [], resourceTemplates = [], instructions } = server;
  const offered = [...resources, ...resourceTemplates];
  const described = (head: string, items: readonly (readonly [string, unknown])[]) =>
    table(
      [head, 'Description'],
      items.map(([name, about]) => [html`<code>${name}</code>`, description(about)]),
    );
  const checks = checksOf(server);
  const checkRows = checks.map((row) => [
    html`<code>${checkName(row)}</code>`,
    status(phrase(row.status.replace('-', ' '), CHECK_TONES[row.status])),
    html`${'title' in row && row.title}${row.reason && html`<div class="muted">${row.reason}</div>`}`,
  ]);
  return html`<h3>Server ${serverTitle(server, target.servers)} <small class="${tone === 'plain' ? 'muted' : tone}">${text}</small></h3>
    ${facts(serverRows(server, true))}
    ${toolTable(server)}
    ${fold('Instructions to the model', instructions && html`<pre>${prose(textOf(instructions))}</pre>`)}
    ${fold(
      plural(prompts.length, 'prompt'),
      described(
        'Prompt',
        prompts.map((item) => [item.name, item.description]),
      ),
    )}
    ${fold(
      plural(offered.length, 'resource'),
      described(
        'Resource',
        offered.map((item) => [item.uri, item.description ?? item.name]),
      ),
    )}
    ${fold(`Checks and calls: ${tally(checks)}`, table(['Check', 'Status', 'About'], checkRows))}`;
}

const description = (text: unknown): Content => html`<div class="prose">${prose(textOf(text).trim())}</div>`;

function toolTable(server: ServerReport): Content {
  const tools = byCost(server);
  const heaviest = tools[0]?.tokens || 1;
  const rows = tools.map((tool) => [
    html`<code>${tool.name}</code><div>${toolHints(tool).map(({ text, tone }) => html`<span class="tag ${tone}">${text}</span>`)}</div>`,
    tool.tokens !== undefined &&
      html`<span class="count">${thousands(tool.tokens)}</span><svg class="bar" aria-hidden="true"><rect height="6" width="${Math.ceil((100 * tool.tokens) / heaviest)}%"/></svg>`,
    [
      description(tool.description),
      fold(
        'Input schema',
        tool.inputSchema !== undefined && html`<pre>${prose(JSON.stringify(tool.inputSchema, null, 2))}</pre>`,
      ),
    ],
  ]);
  return table(['Tool', 'Tokens (estimate)', 'What the model reads'], rows, 'tools');
}
