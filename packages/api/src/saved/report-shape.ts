import { AREAS, SEVERITIES } from '@plugproof/core';
import { flag, list, map, number, object, oneOf, position, text } from './shape.ts';

const texts = list(text);
const verdict = oneOf('pass', 'fail', 'refused', 'incomplete');
const severity = oneOf(...SEVERITIES);
const checked = oneOf('pass', 'fail', 'not-checked');
const coverage = oneOf('observed', 'partial', 'not-observed');
const bump = oneOf('none', 'patch', 'minor', 'major');

const said = { rule: text, severity, message: text };
const found = { ...said, target: text, fingerprint: text };
const placed = {
  file: text,
  line: position,
  column: position,
  endLine: position,
  endColumn: position,
  snippet: text,
  snippetColumn: position,
  originalSeverity: severity,
  fix: text,
  detail: texts,
  server: text,
  hosts: texts,
};
const gap = object({ what: text, reason: text }, { required: flag, target: text, server: text, area: oneOf(...AREAS) });

const behaviour = object({
  channels: object({ network: coverage, writes: coverage, programs: coverage, credentials: coverage }),
  network: list(object({ host: text, allowed: flag, phase: text }, { port: number })),
  writes: list(object({ path: text, outcome: oneOf('written', 'deleted', 'refused'), phase: text })),
  programs: list(object({ program: text, args: texts, phase: text })),
  credentials: list(object({ path: text, phase: text })),
  leaks: list(object({ path: text, via: text, phase: text })),
  truncated: flag,
});

const sandbox = object(
  {
    backend: text,
    verified: flag,
    checks: texts,
    network: oneOf('none', 'allow-list', 'unrestricted', 'unknown'),
    limits: map(object({ value: number, enforcement: text })),
  },
  { allowedHosts: texts, image: text, runtime: object({}, { declared: text, detected: text }) },
);

/** Of what a server listed, only the names are known to be text. */
const resources = list(object({ uri: text }));
const server = object(
  {
    name: text,
    outcome: oneOf('probed', 'failed', 'not-started'),
    protocolVersions: texts,
    tools: list(object({ name: text }, { tokens: number })),
  },
  {
    reason: text,
    refused: flag,
    hosts: texts,
    transport: text,
    command: texts,
    url: text,
    sandbox,
    tokens: number,
    behaviour,
    prompts: list(object({ name: text })),
    resources,
    resourceTemplates: resources,
    scorecard: list(object({ id: text, title: text, status: checked }, { reason: text, revision: text })),
    calls: list(object({ kind: text, name: text, status: checked }, { reason: text })),
  },
);

const compared = list(object(said, { server: text }));
const change = object(
  { subject: text, name: text, kind: text, needs: bump },
  { risky: flag, server: text, detail: text, before: text, after: text },
);
const changes = object(
  { needs: bump, items: list(change), newFindings: compared, resolvedFindings: compared, notCompared: list(gap) },
  { from: text, to: text, needsVersion: text, announced: flag },
);

const target = object(
  {
    name: text,
    path: text,
    formats: texts,
    verdict,
    servers: list(server),
    areas: list(object({ area: oneOf(...AREAS), status: oneOf('pass', 'warn', 'fail', 'incomplete', 'not-checked') })),
    compatibility: list(
      object({ host: text, status: oneOf('loads', 'partial', 'does-not-load'), targeted: flag, reasons: texts }),
    ),
  },
  {
    version: text,
    changes,
    trust: object({ score: number, deductions: list(object({ rule: text, count: number, points: number })) }),
    inventory: object({ skills: texts, hooks: texts, installScripts: map(text), dependencies: map(text) }),
  },
);

const plan = object(
  {
    decision: oneOf('allow', 'review', 'sandbox-required', 'deny'),
    approval: oneOf('not-needed', 'flags', 'digest', 'remembered', 'missing', 'stale'),
    admitted: flag,
    reasons: texts,
  },
  { digest: text },
);

const scenario = object({
  verdict,
  goal: text,
  claims: list(object({})),
  gaps: list(object({ id: text, tool: text, reason: text })),
  expectations: list(object({ id: text, status: checked, message: text })),
});

/** All of a report that rendering, merging and comparing rely on. */
export const reportShape = object(
  {
    tool: object({ name: oneOf('plugproof'), version: text }),
    command: oneOf('check', 'gate', 'diff'),
    verdict,
    failOn: oneOf('error', 'warning'),
    findings: list(object(found, placed)),
    waived: list(object({ ...found, waiver: object({ by: text, reason: text }, { expires: text }) }, placed)),
    notChecked: list(gap),
    targets: list(target),
    rules: list(object({ id: text, severity, summary: text, why: text, fix: text })),
  },
  { plan, scenario, shard: object({ index: position, count: position }) },
);
