import type { Report } from '@plugproof/core';
import { reportTitle } from '../summary/target.ts';
import { closingRows, sandboxWarnings, verdictSummary } from '../summary/verdict.ts';
import { FILTER_SCRIPT, findingsSection } from './findings.ts';
import { facts, html } from './markup.ts';
import { hero, page } from './page.ts';
import { matrixSection, targetSection } from './targets.ts';

export function renderHtml(report: Report): string {
  const { verdict, tool, command } = report;
  const title = reportTitle(report);
  const findings = findingsSection(report);
  const closing = facts(closingRows(report, 8));
  const limits = closing && html`<section id="scope"><h2>Scope of this verdict</h2>${closing}</section>`;
  const targets = report.targets.map(targetSection);
  // Whatever explains the verdict comes first: findings for a failure, the scope for a refusal or a gap.
  const sections = {
    pass: report.targets.length > 1 ? [findings, limits, targets] : [targets, findings, limits],
    fail: [findings, limits, targets],
    refused: [limits, findings, targets],
    incomplete: [limits, findings, targets],
  }[verdict];
  const body = [
    hero({ verdict, title, summary: verdictSummary(report), alerts: sandboxWarnings(report) }),
    matrixSection(report),
    sections,
    html`<footer>${tool.name} ${tool.version} · ${command} · This page shows what was observed. It is not signed evidence.</footer>`,
  ];
  return page({
    title: `${verdict.toUpperCase()}: ${title} · plugproof`,
    body,
    script: findings ? FILTER_SCRIPT : undefined,
  });
}
