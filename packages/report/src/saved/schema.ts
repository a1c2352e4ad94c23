import { AREAS, SEVERITIES } from '@plugproof/core';

type Schema = Readonly<Record<string, unknown>>;
type Properties = Readonly<Record<string, Schema>>;

const text = { type: 'string' };
const number = { type: 'number' };
const flag = { type: 'boolean' };
const position = { type: 'integer', minimum: 1, maximum: Number.MAX_SAFE_INTEGER };
const oneOf = (...values: readonly (string | number)[]): Schema => ({ enum: values });
const list = (items: Schema): Schema => ({ type: 'array', items });
const map = (values: Schema): Schema => ({ type: 'object', additionalProperties: values });

/** Other keys are allowed, because a later plugproof may add some within one format version. */
const object = (required: Properties, optional: Properties = {}): Schema => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const texts = list(text);
const verdict = oneOf('pass', 'fail', 'refused', 'incomplete');
const severity = oneOf(...SEVERITIES);
const checked = oneOf('pass', 'fail', 'not-checked');
const coverage = oneOf('observed', 'partial', 'not-observed');
const bump = oneOf('none', 'patch', 'minor', 'major');
const area = oneOf(...AREAS);

const span = { line: position, column: position, endLine: position, endColumn: position };
const edit = object({ kind: text, file: text }, { ...span, text, name: text });
const summary = { rule: text, severity, message: text };
const finding = { ...summary, target: text, fingerprint: text };
const findingDetails = {
  file: text,
  ...span,
  snippet: text,
  snippetColumn: position,
  originalSeverity: severity,
  fix: text,
  edits: list(edit),
  detail: texts,
  server: text,
  hosts: texts,
};
const gap = object({ what: text, reason: text }, { code: text, required: flag, target: text, server: text, area });

const request = object(
  { method: text, host: text, path: text, headers: texts, query: texts, fields: texts, answer: text, phase: text },
  { port: number, values: map(text), carries: list(object({ kind: text, name: text, in: text })) },
);

const behaviour = object(
  {
    channels: object({ network: coverage, writes: coverage, programs: coverage, credentials: coverage }),
    network: list(object({ host: text, allowed: flag, phase: text }, { port: number })),
    writes: list(
      object({ path: text, outcome: oneOf('written', 'deleted', 'refused'), phase: text }, { action: text }),
    ),
    programs: list(object({ program: text, args: texts, phase: text }, { failed: flag })),
    credentials: list(object({ path: text, phase: text })),
    leaks: list(object({ path: text, via: text, phase: text }, { kind: text })),
    truncated: flag,
  },
  {
    requests: list(request),
    unread: list(object({ host: text, phase: text }, { port: number })),
    signals: list(object({ target: text, signal: text, phase: text })),
    sockets: list(object({ path: text, action: text, phase: text })),
    listening: list(object({ address: text, protocol: text, phase: text }, { port: number })),
    watched: object({ until: text, graceMs: number }),
  },
);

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
    sameAs: text,
    refused: flag,
    failureWaived: flag,
    assumed: object({ env: texts, args: texts, from: text, flags: texts }, { node: text }),
    mounts: texts,
    hosts: texts,
    transport: text,
    command: texts,
    url: text,
    sandbox,
    tokens: number,
    toolsCalled: number,
    changedTools: list(object({ name: text })),
    behaviour,
    prompts: list(object({ name: text })),
    resources,
    resourceTemplates: resources,
    scorecard: list(object({ id: text, title: text, status: checked }, { code: text, reason: text, revision: text })),
    calls: list(object({ kind: text, name: text, status: checked }, { code: text, reason: text })),
  },
);

const script = (required: Properties, optional: Properties): Schema =>
  object(
    { command: text, outcome: oneOf('ran', 'failed', 'not-started'), ...required },
    { reason: text, refused: flag, failureWaived: flag, sandbox, behaviour, ...optional },
  );
const hook = script({ event: text, host: text, file: text }, { matcher: text, effects: texts, tokens: number });
const installScript = script({ package: text, script: text }, { version: text });

const compared = list(object(summary, { server: text }));
const change = object(
  { subject: text, name: text, kind: text, needs: bump },
  {
    risky: flag,
    server: text,
    detail: text,
    hints: texts,
    action: text,
    before: text,
    after: text,
    patch: texts,
    notable: flag,
  },
);
const listChanges = object({ added: texts, removed: texts, changed: texts });
const changes = object(
  { needs: bump, items: list(change), newFindings: compared, resolvedFindings: compared, notCompared: list(gap) },
  {
    from: text,
    to: text,
    needsVersion: text,
    announced: flag,
    versioning: text,
    changeset: text,
    fromReleased: flag,
    reviewing: flag,
    failOnChange: flag,
    files: listChanges,
    installed: listChanges,
  },
);

const inventory = object(
  { skills: texts, hooks: texts, installScripts: map(text), dependencies: map(text) },
  {
    origin: text,
    packageVersion: text,
    files: map(text),
    folderFiles: map(text),
    scripts: map(object({ runBy: text, digest: text }, { indirect: flag, text })),
    checkoutOnly: object({ files: texts, servers: texts, skills: texts, hooks: texts }),
    installed: map(texts),
  },
);

const scenario = object({
  verdict,
  goal: text,
  claims: list(object({})),
  gaps: list(object({ id: text, tool: text, reason: text })),
  expectations: list(object({ id: text, status: checked, message: text })),
});

const target = object(
  {
    name: text,
    path: text,
    formats: texts,
    verdict,
    servers: list(server),
    areas: list(object({ area, status: oneOf('pass', 'warn', 'fail', 'incomplete', 'not-checked') })),
    compatibility: list(
      object({
        host: text,
        status: oneOf('loads', 'partial', 'does-not-load', 'not-checked'),
        targeted: flag,
        reasons: texts,
      }),
    ),
  },
  {
    version: text,
    commit: text,
    coming: object({ by: text }, { bump: oneOf('patch', 'minor', 'major'), file: text }),
    stamped: texts,
    hooks: list(hook),
    installScripts: list(installScript),
    changes,
    trust: object({ score: number, deductions: list(object({ rule: text, count: number, points: number })) }),
    inventory,
    scenario,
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

const fixedFile = object(
  { file: text, rules: texts, lines: list(object({ line: position, before: text, after: text })), changes: texts },
  { renamedTo: text },
);
const fixes = object({ written: flag, files: list(fixedFile) });

const report = object(
  {
    formatVersion: oneOf(1),
    tool: object({ name: oneOf('plugproof'), version: text }),
    command: oneOf('check', 'gate', 'diff'),
    verdict,
    failOn: oneOf('error', 'warning'),
    findings: list(object(finding, findingDetails)),
    waived: list(object({ ...finding, waiver: object({ by: text, reason: text }, { expires: text }) }, findingDetails)),
    notChecked: list(gap),
    targets: list(target),
    rules: list(object({ id: text, severity, summary: text, why: text, fix: text })),
  },
  { plan, scenario, fixes, only: list(area), shard: object({ index: position, count: position }) },
);

/** The JSON Schema of a report. It describes all that rendering, merging, comparing and verifying rely on. */
export const reportSchema: Schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'A report of plugproof check, gate or diff',
  ...report,
};
