import type { CliCommand } from './command.ts';

interface Entry {
  readonly summary: string;
  load(): Promise<{ readonly default: CliCommand }>;
}

/** A command's code is loaded only when it is run. */
export const COMMANDS: Readonly<Record<string, Entry>> = {
  check: {
    summary: 'Read what will ship, the way each host will; starts nothing',
    load: () => import('./commands/check.ts'),
  },
  gate: {
    summary: 'Check, run each server confined, probe it, decide, and sign',
    load: () => import('./commands/gate.ts'),
  },
  approve: {
    summary: 'Gate a server, and pin it with its grants in plugproof.lock',
    load: () => import('./commands/approve.ts'),
  },
  serve: { summary: 'Run a locked server, confined, for any host', load: () => import('./commands/serve.ts') },
  plan: {
    summary: 'Show what would run, the decision and the approval digest',
    load: () => import('./commands/plan.ts'),
  },
  sync: { summary: 'Show or mend version drift', load: () => import('./commands/sync.ts') },
  keygen: { summary: 'Make a key pair for signing evidence', load: () => import('./commands/keygen.ts') },
  verify: {
    summary: 'Check signed evidence against a target, or an audit log',
    load: () => import('./commands/verify.ts'),
  },
  import: {
    summary: 'Turn an MCP Registry entry into a server configuration',
    load: () => import('./commands/import.ts'),
  },
  diff: { summary: 'Show what changed between two releases', load: () => import('./commands/diff.ts') },
  report: { summary: 'Merge saved reports and render them', load: () => import('./commands/report.ts') },
  init: { summary: 'Write a configuration and, with --ci, a workflow', load: () => import('./commands/init.ts') },
  run: {
    summary: "Make a request's tool calls, and report each result with its source",
    load: () => import('./commands/run.ts'),
  },
  ask: { summary: 'Have a model plan the calls for a goal, and run them', load: () => import('./commands/ask.ts') },
  doctor: { summary: "Try this machine's sandboxes", load: () => import('./commands/doctor.ts') },
  explain: { summary: 'Describe a rule, or list them all', load: () => import('./commands/explain.ts') },
};
