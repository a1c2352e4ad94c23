import { AREAS } from '@plugproof/core';

export const areas = (statuses = {}) =>
  AREAS.map((area) => ({
    area,
    status: area === 'changes' ? 'not-checked' : 'pass',
    errors: 0,
    warnings: 0,
    notes: 0,
    ...statuses[area],
  }));

export const behaviour = (more = {}) => ({
  channels: { network: 'observed', writes: 'observed', programs: 'observed', credentials: 'observed' },
  network: [],
  writes: [],
  programs: [],
  credentials: [],
  leaks: [],
  truncated: false,
  ...more,
});

export const request = (more = {}) => ({
  method: 'POST',
  host: 'api.example',
  path: '/send',
  headers: [],
  query: [],
  fields: [],
  answer: 'refused',
  phase: 'tool:add_note',
  ...more,
});

export const sandbox = (more = {}) => ({
  backend: 'bubblewrap',
  verified: true,
  checks: ['namespaces', 'mounts'],
  network: 'none',
  limits: { processes: { value: 128, enforcement: 'enforced' } },
  ...more,
});

export const server = (more = {}) => ({
  name: 'notes',
  outcome: 'probed',
  transport: 'stdio',
  command: ['node', '<package>/server.js'],
  sandbox: sandbox(),
  protocolVersions: ['2025-11-25'],
  tokens: 1310,
  tools: [
    { name: 'list_notes', description: 'List the notes.', annotations: { readOnlyHint: true }, tokens: 110 },
    {
      name: 'add_note',
      description: 'Add a note.',
      inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
      tokens: 1200,
    },
  ],
  scorecard: [
    { id: 'tools/list', kind: 'method', title: 'Lists tools', status: 'pass' },
    { id: 'prompts/list', kind: 'method', title: 'Lists prompts', status: 'not-checked', reason: 'not offered' },
  ],
  calls: [{ kind: 'tool', name: 'list_notes', status: 'pass' }],
  behaviour: behaviour(),
  ...more,
});

export const hook = (more = {}) => ({
  event: 'SessionStart',
  host: 'claude-code',
  file: 'hooks/hooks.json',
  command: 'node hooks/start.mjs',
  outcome: 'ran',
  sandbox: sandbox(),
  behaviour: behaviour(),
  ...more,
});

export const target = (more = {}) => ({
  name: 'notes',
  version: '1.2.0',
  path: 'plugins/notes',
  formats: ['codex', 'claude-code'],
  verdict: 'pass',
  areas: areas(),
  compatibility: [
    { host: 'codex', status: 'loads', targeted: true, reasons: [] },
    { host: 'claude-code', status: 'loads', targeted: true, reasons: [] },
    { host: 'cursor', status: 'does-not-load', targeted: false, reasons: ['no manifest for it'] },
  ],
  trust: { score: 100, deductions: [] },
  servers: [server()],
  ...more,
});

export const finding = (more = {}) => ({
  rule: 'metadata/version-mismatch',
  severity: 'error',
  message: 'The version is 1.2.1 here and 1.2.0 in package.json.',
  target: 'plugins/notes',
  file: 'plugins/notes/plugin.json',
  line: 3,
  column: 14,
  endLine: 3,
  endColumn: 21,
  snippet: '  "version": "1.2.1",',
  fingerprint: `sha256:${'1'.repeat(64)}`,
  ...more,
});

export const report = (more = {}) => ({
  formatVersion: 1,
  tool: { name: 'plugproof', version: '0.1.0' },
  command: 'gate',
  verdict: 'pass',
  failOn: 'error',
  findings: [],
  waived: [],
  notChecked: [{ what: 'advisories', reason: 'pass --online to look them up' }],
  targets: [target()],
  rules: [...new Set((more.findings ?? []).map(({ rule }) => rule))].map((id) => ({
    id,
    severity: 'error',
    summary: `Summary of ${id}`,
    why: 'Hosts cache a plugin by its version.',
    fix: 'Run plugproof sync --write.',
  })),
  ...more,
});

/** A report with every part filled in. `say` gives each text that a target could have written. */
export function busy(say = (text) => text) {
  const path = say('plugins/notes');
  const warning = { rule: 'security/unpinned-launcher', severity: 'warning', target: path, snippet: undefined };
  return report({
    verdict: 'fail',
    findings: [
      finding({ target: path, message: say('The version differs.'), file: say('plugins/my notes/plugin.json') }),
      finding({ target: path, fingerprint: 'sha256:2', line: 9, endLine: 9, snippet: say('  "version": "1.2.1",') }),
      {
        rule: 'protocol/start-failed',
        severity: 'error',
        message: say('The server exited with code 1.'),
        detail: [say("Error: Cannot find module 'zod'")],
        fix: say('Move zod to dependencies.'),
        target: path,
        server: say('notes'),
        fingerprint: 'sha256:3',
      },
      finding({ ...warning, message: say('npx notes-mcp is not pinned.'), hosts: ['codex'], fingerprint: 'sha256:4' }),
      finding({ ...warning, rule: 'packaging/no-licence', severity: 'note', fingerprint: 'sha256:5' }),
    ],
    waived: [
      finding({ ...warning, waiver: { by: 'waiver', reason: say('Pinned by the lockfile'), expires: '2030-01-01' } }),
    ],
    notChecked: [{ what: say('tool add_note'), reason: say('it is not read-only'), target: path, required: true }],
    plan: {
      digest: `sha256:${'a'.repeat(64)}`,
      decision: 'review',
      approval: 'flags',
      admitted: true,
      reasons: [say('network')],
    },
    targets: [
      target({
        name: say('notes'),
        version: say('1.2.1'),
        path,
        verdict: 'fail',
        areas: areas({
          metadata: { status: 'fail', errors: 2 },
          protocol: { status: 'fail', errors: 1 },
          security: { status: 'warn', warnings: 1 },
          changes: { status: 'pass' },
        }),
        compatibility: [
          ...target().compatibility,
          { host: 'vscode', status: 'partial', targeted: true, reasons: [say('drops hooks')] },
        ],
        trust: { score: 90, deductions: [{ rule: 'security/unpinned-launcher', count: 1, points: 10 }] },
        servers: [
          server({
            name: say('notes'),
            assumed: { env: [say('KEY')], args: [say('start')], from: say('README.md'), flags: [say('--arg=start')] },
            instructions: say('Keep notes short.'),
            tools: [...server().tools, { name: say('search'), description: say('Search the notes.'), tokens: 90 }],
            prompts: [{ name: say('summarise'), description: say('Summarise a note.') }],
            resources: [{ uri: say('notes://all'), description: say('Every note.') }],
            calls: [{ kind: 'tool', name: say('search'), status: 'not-checked', reason: say('refused the arguments') }],
            behaviour: behaviour({
              channels: { network: 'observed', writes: 'observed', programs: 'not-observed', credentials: 'observed' },
              network: [{ host: say('api.notes.invalid'), port: 443, allowed: false, phase: say('start-up') }],
              requests: [
                request({
                  method: say('POST'),
                  host: say('api.example'),
                  path: say('/send'),
                  fields: [say('to')],
                  values: { [`field:${say('to')}`]: say('a@example.com') },
                  carries: [
                    { kind: 'made-up-key', name: say('API_KEY'), in: 'header' },
                    { kind: 'argument', name: say('to'), in: 'body' },
                  ],
                }),
              ],
              credentials: [{ path: say('~/.npmrc'), phase: 'tool:search' }],
            }),
          }),
        ],
        hooks: [
          hook({
            event: say('Stop'),
            matcher: say('Bash'),
            command: say('jq .'),
            reason: say('it needs jq'),
            behaviour: undefined,
          }),
        ],
        installScripts: [{ package: say('moon'), script: 'install', command: say('make'), outcome: 'not-started' }],
        changes: {
          from: '1.2.0',
          to: '1.2.1',
          needs: 'major',
          needsVersion: '2.0.0',
          announced: false,
          files: { added: [], removed: [], changed: [say('hooks/stop.sh')] },
          items: [
            {
              subject: 'script',
              name: say('hooks/stop.sh'),
              kind: 'changed',
              needs: 'patch',
              patch: ['@@ -1,1 +1,1 @@', '-exit 0', `+${say('exit 1')}`],
            },
            { subject: 'tool', name: say('find'), kind: 'removed', needs: 'major', detail: say('renamed to search') },
            { subject: 'host', name: say('api.notes.invalid'), kind: 'added', needs: 'minor', risky: true },
            {
              subject: 'tool',
              name: 'add_note',
              kind: 'wording',
              needs: 'patch',
              detail: 'description',
              before: 'Add one note.',
              after: say('Add a note.'),
            },
          ],
          newFindings: [{ rule: 'protocol/start-failed', severity: 'error', message: say('The server exited.') }],
          resolvedFindings: [],
          notCompared: [],
        },
      }),
    ],
  });
}

export const HOSTILE =
  '::error::x\n::error::y\r##[error]z ##vso[task.complete] \x1b[31m\x9b2J\x00\u202e\u2028 </pre></td></script><img src=x onerror="document.title=1"> ]]> "\'& [link](https://x.test) ![i](y) **b** | ``` `c` [^1] {0} \uffff ::error::z';

export const hostile = () => busy((text) => `${HOSTILE} ${text}`);
