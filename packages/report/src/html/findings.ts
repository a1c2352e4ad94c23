import { areaOf, type Finding, type Report, SEVERITIES, type WaivedFinding } from '@plugproof/core';
import { excerptOf, findingGroups, fixOf, placeOf } from '../summary/finding.ts';
import { SEVERITY_TONES } from '../summary/tone.ts';
import { unique } from '../summary/words.ts';
import { fold, type HtmlContent, html, prose } from './markup.ts';

/** Without it the filters stay hidden and every finding shows. */
export const FILTER_SCRIPT = `
const form = document.querySelector('.filters');
const findings = [...document.querySelectorAll('.finding')].map((node) => [node, node.textContent.toLowerCase()]);
const apply = () => {
  const choice = new FormData(form);
  const words = choice.get('text').toLowerCase().split(/\\s+/);
  let shown = 0;
  for (const [node, text] of findings) {
    const { level, area } = node.dataset;
    node.hidden = !choice.has(level) || ![area, ''].includes(choice.get('area')) || !words.every((word) => text.includes(word));
    if (!node.hidden) shown++;
  }
  form.querySelector('output').value = shown + ' of ' + findings.length;
};
form.hidden = false;
form.addEventListener('input', apply);
form.addEventListener('submit', (event) => event.preventDefault());
apply();
`;

const levelOf = (finding: Finding): string => ('waiver' in finding ? 'waived' : finding.severity);

export function findingsSection(report: Report): HtmlContent {
  const all = [...findingGroups(report.findings).flat(), ...report.waived];
  if (all.length === 0) return false;
  const levels = [...SEVERITIES, 'waived'].map((level) => {
    const count = all.filter((finding) => levelOf(finding) === level).length;
    // A long tail of advice would bury the rest, so it starts switched off.
    const on = level === 'error' || level === 'warning' || all.length <= 20 || count === all.length;
    return (
      count > 0 &&
      html`<label><input type="checkbox" name="${level}"${on && html` checked`}> ${level} <span class="muted">${count}</span></label>`
    );
  });
  const areas = unique(all.map((finding) => areaOf(finding.rule))).sort();
  return html`<section id="findings"><h2>Findings</h2>
    <form class="filters" hidden>${levels}
      <select name="area" aria-label="Area"><option value="">all areas</option>${areas.map((area) => html`<option>${area}</option>`)}</select>
      <input type="search" name="text" placeholder="Filter by rule, file or words" aria-label="Filter">
      <output aria-live="polite"></output>
    </form>
    ${all.map((finding) => article(finding, report))}
  </section>`;
}

function article(finding: Finding | WaivedFinding, report: Report): HtmlContent {
  const { rule, severity, message, detail, line } = finding;
  const waiver = 'waiver' in finding ? finding.waiver : undefined;
  const excerpt = excerptOf(finding, 200);
  const fix = fixOf(finding, report);
  const why = report.rules.find(({ id }) => id === rule)?.why;
  return html`<article class="finding" data-level="${levelOf(finding)}" data-area="${areaOf(rule)}">
    <p><span class="tag ${waiver ? 'muted' : SEVERITY_TONES[severity]}">${waiver && 'waived '}${severity}</span> <code class="muted">${rule}</code></p>
    <p class="message">${message}</p>
    <p class="muted">${placeOf(finding, report)}</p>
    ${excerpt && html`<pre><span class="muted">${line}  </span>${excerpt.before}${excerpt.marked && html`<mark>${excerpt.marked}</mark>`}${excerpt.after}</pre>`}
    ${detail && html`<pre>${prose(detail.join('\n'))}</pre>`}
    ${waiver && html`<p><b>Waived:</b> ${waiver.reason}${waiver.expires && ` (until ${waiver.expires})`}</p>`}
    ${fix && html`<p><b class="good">Fix:</b> ${fix}</p>`}
    ${fold('Why it matters', html`<p>${why}</p><p class="muted">Fingerprint <code>${finding.fingerprint}</code></p>`)}
  </article>\n`;
}
