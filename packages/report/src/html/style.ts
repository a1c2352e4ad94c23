export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --well: #f3f5f7; --line: #e1e4e9; --ink: #1b2028;
  --muted: #5d6674; --good: #17703a; --warn: #8a5a00; --bad: #b8232f; --accent: #3b63d1;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace }
@media screen and (prefers-color-scheme: dark) { :root { --page: #0f1216; --card: #171b21; --well: #1f242c;
  --line: #2b313b; --ink: #e4e8ee; --muted: #98a2b1; --good: #5bcb84; --warn: #e3b341; --bad: #ff8589; --accent: #86a5ff } }
* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif }
main { max-width: 1060px; margin: 0 auto; padding: 28px 20px 48px }
h1 { font-size: 22px; line-height: 1.25; margin: 0 }
h2 { font-size: 17px; margin: 0 0 12px }
h3 { font-size: 15px; margin: 22px 0 10px; padding-top: 18px; border-top: 1px solid var(--line) }
h2 small, h3 small, summary small { font-size: 13.5px; font-weight: 400; margin-left: 8px }
p { margin: 6px 0 }
a { color: var(--accent) }
code, pre { font: 13px/1.5 var(--mono) }
pre { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: var(--well); white-space: pre-wrap }
section { margin-top: 16px; padding: 20px 24px; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
footer { margin-top: 20px; font-size: 13px; color: var(--muted) }
.good { color: var(--good) } .warn { color: var(--warn) } .bad { color: var(--bad) } .muted { color: var(--muted) }
.hero { display: flex; flex-wrap: wrap; gap: 10px 24px; align-items: center; padding: 22px 24px; border-radius: 10px;
  border: 1px solid color-mix(in srgb, currentColor 35%, var(--card)); background: color-mix(in srgb, currentColor 8%, var(--card)) }
.hero h1 { color: var(--ink) } .hero p { margin: 2px 0 0; color: var(--muted) }
.verdict { font-size: 34px; font-weight: 750; letter-spacing: .02em; line-height: 1 }
.alert { margin: 12px 0 0; padding: 12px 24px; border-radius: 10px; font-weight: 650; background: var(--bad); color: var(--card) }
.status { white-space: nowrap } .status span { display: inline-block; width: 1em; text-align: center; font-weight: 700 }
.tiles { display: flex; flex-wrap: wrap; gap: 6px; margin: 0 0 12px; padding: 0 }
.tiles li { display: block; max-width: 320px; padding: 4px 10px; border-radius: 6px; background: var(--well); font-size: 13.5px }
.tiles .name { display: flex; justify-content: space-between; gap: 8px; white-space: nowrap }
.tiles small { display: block; margin-top: 2px; color: var(--muted); font-size: 12.5px; line-height: 1.35 }
.tiles .idle { background: none; box-shadow: inset 0 0 0 1px var(--line); color: var(--muted) }
h4 { margin: 0 0 6px; font-size: 12px; font-weight: 600; letter-spacing: .05em; text-transform: uppercase; color: var(--muted) }
dl { display: grid; grid-template-columns: 104px minmax(0, 1fr); gap: 5px 12px; margin: 8px 0; font-size: 14px }
dt { color: var(--muted) } dd { margin: 0 }
.scroll { overflow-x: auto; margin-top: 8px }
.tall .scroll { max-height: 440px } .tall th { position: sticky; top: 0; background: var(--card) }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th { text-align: left; font-size: 12.5px; font-weight: 600; color: var(--muted); white-space: nowrap }
th, td { padding: 7px 16px 7px 0; vertical-align: top } td { border-top: 1px solid var(--line) }
td:first-child { min-width: 180px } .tools td:first-child { width: 27% } .tools td:nth-child(2) { width: 150px; white-space: nowrap }
.matrix td:not(:first-child), .matrix th:not(:first-child) { text-align: center; padding-right: 8px; white-space: nowrap }
.count { display: inline-block; min-width: 44px; text-align: right; margin-right: 8px; font-variant-numeric: tabular-nums }
.bar { width: 80px; height: 6px; vertical-align: middle; fill: var(--accent); border-radius: 3px; background: var(--well) }
.tag { display: inline-block; padding: 0 7px; margin-right: 4px; border-radius: 9px; font-size: 12px; font-weight: 600;
  white-space: nowrap; background: color-mix(in srgb, currentColor 12%, transparent) }
.prose { white-space: pre-wrap }
summary { cursor: pointer } summary::marker { color: var(--muted) }
.fold { margin-top: 8px; font-size: 14px } .fold > summary { color: var(--muted) } td .fold { margin-top: 2px; font-size: 13px }
.target > summary h2 { display: inline } .target[open] > summary { margin-bottom: 12px } section:has(> .target:not([open])) { padding: 10px 24px; margin-top: 8px }
del, ins, mark { border-radius: 3px; background: color-mix(in srgb, currentColor 15%, transparent) }
.change { margin-bottom: 3px } .change code, .tools td > code { font-weight: 700 }
del + ins { margin-left: 4px } del { color: var(--bad) } ins { color: var(--good); text-decoration: none } mark { color: var(--ink); font-weight: 700; text-decoration: underline wavy var(--bad) 1px; text-underline-offset: 3px }
dd .prose { margin: 2px 0 8px; padding-left: 10px; border-left: 2px solid var(--line); color: var(--muted) }
.filters { display: flex; flex-wrap: wrap; gap: 8px 14px; align-items: center; margin-bottom: 12px; font-size: 14px }
.filters label { white-space: nowrap; cursor: pointer } .filters output { color: var(--muted) }
input, select { font: inherit; accent-color: var(--accent) }
input[type=search], select { padding: 4px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit }
input[type=search] { flex: 1; min-width: 160px }
.finding { padding: 12px 0; border-top: 1px solid var(--line); font-size: 14px } .finding:last-child { padding-bottom: 0 }
.finding > p { margin: 4px 0 } .finding .message { font-size: 15px; font-weight: 600 } .finding .fold { margin-top: 2px; font-size: 13px }
h3 ~ h4 { margin: 20px 0 0 } h4 + .scroll, h4 + div > .scroll { margin-top: 0 }
.flows td:first-child, .acts td:first-child { width: 24% } .flows .muted { font-size: 13px } .flows td:last-child { width: 27% }
.flows td > code, .acts td > code { font-weight: 700 } .acts td > div + div { margin-top: 2px }
.flows .tag, .request .tag { white-space: normal; margin-bottom: 2px } .request summary::marker { font-size: 11px } .given { color: var(--accent) }
.request dl { grid-template-columns: 64px minmax(0, 1fr); gap: 2px 8px; margin: 4px 0 8px 14px; font-size: 13px }
.patch { padding: 8px 0 } .patch div { padding: 0 12px } .patch .good, .patch .bad { background: color-mix(in srgb, currentColor 10%, transparent) }
@media (max-width: 700px) { .stack thead { display: none } .stack, .stack tbody, .stack tr { display: block } .stack tr { padding: 8px 0; border-top: 1px solid var(--line) }
  table.stack td { display: block; width: auto !important; min-width: 0; padding: 1px 0; border: 0 } table.stack td:empty { display: none }
  .flows td:last-child::before { content: "during "; color: var(--muted) } .request dl { grid-template-columns: minmax(0, 1fr) } }
@media (max-width: 560px) { section, .hero { padding: 16px } dl { grid-template-columns: minmax(0, 1fr); gap: 0 } dd { margin-bottom: 8px } }
@media print { body { background: none } .tall .scroll { max-height: none } .filters { display: none } .finding, tr { break-inside: avoid } }
`;
