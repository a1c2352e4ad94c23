import type { ServerReport, TargetReport } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { watchLines } from '../summary/behaviour.ts';
import {
  byCost,
  checkName,
  checkStatus,
  checksOf,
  didRows,
  outcomePhrase,
  serverTitle,
  settingRows,
  tally,
  toolHint,
} from '../summary/server.ts';
import type { Phrase } from '../summary/tone.ts';
import { textOf, thousands } from '../summary/words.ts';
import { activityPart } from './activity.ts';
import { aside, facts, fold, type HtmlContent, html, prose, status, table } from './markup.ts';

export function serverPart(server: ServerReport, target: TargetReport): HtmlContent {
  const { prompts = [], resources = [], resourceTemplates = [], instructions } = server;
  const promptRows = prompts.map((item) => described(item.name, item.description));
  const resourceRows = [...resources, ...resourceTemplates].map((item) =>
    described(item.uri, item.description ?? item.name),
  );
  const changedRows = (server.changedTools ?? []).map((tool) => described(tool.name, tool.description));
  const setting = facts(settingRows(server, true));
  const checks = checksOf(server);
  const checkRows = checks.map((row) => [
    html`<code>${checkName(row)}</code>`,
    status(checkStatus(row)),
    html`${'title' in row && row.title}${row.reason && html`<div class="muted">${row.reason}</div>`}`,
  ]);
  return html`<h3>Server ${serverTitle(server, target.servers)} ${aside(outcomePhrase(server))}</h3>
    ${facts(didRows(server, watchLines))}
    ${activityPart(server.behaviour, 'tool')}
    ${setting && html`<h4>How it ran</h4>${setting}`}
    ${toolTable(server)}
    ${fold('Tools as they were listed after the calls', table(['Tool', 'Description'], changedRows))}
    ${fold('Instructions to the model', instructions && html`<pre>${prose(textOf(instructions))}</pre>`)}
    ${fold(plural(promptRows.length, 'prompt'), table(['Prompt', 'Description'], promptRows))}
    ${fold(plural(resourceRows.length, 'resource'), table(['Resource', 'Description'], resourceRows))}
    ${fold(`Checks and calls: ${tally(checks)}`, table(['Check', 'Status', 'About'], checkRows))}`;
}

const description = (text: unknown): HtmlContent => html`<div class="prose">${prose(textOf(text).trim())}</div>`;

const described = (name: string, about: unknown): HtmlContent[] => [html`<code>${name}</code>`, description(about)];

const tag = (hint?: Phrase): HtmlContent => hint && html`<span class="tag ${hint.tone}">${hint.text}</span>`;

function toolTable(server: ServerReport): HtmlContent {
  const tools = byCost(server);
  const heaviest = tools[0]?.tokens || 1;
  const rows = tools.map((tool) => [
    html`<code>${tool.name}</code><div>${tag(toolHint(tool))}</div>`,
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
  return (
    rows.length > 0 &&
    html`<h4>Tools</h4>${table(['Tool', 'Tokens (estimate)', 'What the model reads'], rows, 'stack tools')}`
  );
}
