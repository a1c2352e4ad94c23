import type { HostId } from '@plugproof/core';

/** What one host does about one kind of tool definition. */
export interface Behaviour {
  /** Completes "HOST …". */
  readonly does: string;
  /** Where the fact comes from: the version that it was seen on, or the document that states it. */
  readonly seen: string;
  /** The tool is lost. Absent when the host copes, or when only an older release did not. */
  readonly drops?: true;
  /** Seen in the host or stated by its maker. Nothing else can fail a package. */
  readonly confirmed?: true;
}

export interface Naming extends Behaviour {
  readonly limit: number;
  /** The name as the model gets it. `plugin` is set for a server that comes with one. */
  full(server: string, tool: string, plugin?: string): string;
}

export interface Profile {
  readonly length?: Naming;
  readonly dottedName?: Behaviour;
  /** `foreign` matches the characters that the host turns into `_`. */
  readonly collision?: Behaviour & { readonly foreign: RegExp };
  readonly count?: Behaviour & { readonly limit: number };
  readonly description?: Behaviour & { readonly limit: number };
  readonly propertyName?: Behaviour;
  readonly rootCombinator?: Behaviour;
  readonly arrayWithoutItems?: Behaviour;
  readonly booleanSchema?: Behaviour;
  readonly draft07Output?: Behaviour;
}

const CLAUDE_CODE = { seen: 'seen on 2.1.358', confirmed: true } as const;
const CODEX = { seen: 'seen on 0.177.3', confirmed: true } as const;
const GEMINI = { seen: 'source at 5411f11', confirmed: true } as const;
const REPORTED = { seen: 'reported by users, not confirmed' } as const;

/** Hosts that hand tools to Claude's API as they are. */
const CLAUDE_API: Profile = {
  length: { ...REPORTED, drops: true, limit: 64, does: 'refuses a name over 64 characters', full: (_, tool) => tool },
  dottedName: { ...REPORTED, drops: true, does: 'takes only letters, digits, _ and -' },
  rootCombinator: { ...REPORTED, drops: true, does: "passes it to Claude's API, which refuses it" },
};

export const PROFILES: Readonly<Record<HostId, Profile>> = {
  codex: {
    length: {
      ...CODEX,
      limit: 128,
      does: 'shortens a name over 128 characters with a hash',
      full: (server, tool) => `mcp__${server}__${tool}`,
    },
    collision: { ...CODEX, foreign: /\W/g, does: 'turns all but letters and digits into _' },
    rootCombinator: { ...REPORTED, does: "passes it to OpenAI's API, which may refuse it" },
  },
  'claude-code': {
    length: {
      ...CLAUDE_CODE,
      drops: true,
      limit: 128,
      does: 'drops a tool whose name is over 128 characters with its prefix',
      full: (server, tool, plugin) => `mcp__${plugin ? `plugin_${plugin}_` : ''}${server}__${tool}`,
    },
    collision: {
      ...CLAUDE_CODE,
      drops: true,
      foreign: /[^\w-]/g,
      does: 'turns a dot into _, and keeps only one of the tools',
    },
    description: {
      seen: 'documentation of 2026-08-22',
      confirmed: true,
      limit: 2048,
      does: 'cuts it at 2,048 characters',
    },
    propertyName: { ...CLAUDE_CODE, drops: true, does: 'drops the tool' },
    rootCombinator: { ...CLAUDE_CODE, does: 'flattens it, and dropped the tool before 2.1.195' },
    booleanSchema: { ...CLAUDE_CODE, does: 'takes it, but older releases are reported to list none of the tools' },
    draft07Output: { ...REPORTED, does: 'failed every call to such a tool in some releases' },
  },
  'claude-desktop': CLAUDE_API,
  cursor: {
    length: {
      ...REPORTED,
      drops: true,
      limit: 60,
      does: "leaves out a tool whose name is over 60 characters with the server's",
      full: (server, tool) => `${server}${tool}`,
    },
    count: { ...REPORTED, limit: 80, does: 'has had a limit of 40, and later 80' },
  },
  vscode: {
    length: { ...REPORTED, drops: true, limit: 64, does: 'refuses a name over 64 characters', full: (_, tool) => tool },
    count: {
      seen: 'its documentation',
      confirmed: true,
      drops: true,
      limit: 128,
      does: 'sends at most 128 tools in a request',
    },
    arrayWithoutItems: { ...REPORTED, drops: true, does: 'refuses the tool' },
  },
  cline: CLAUDE_API,
  windsurf: { count: { ...REPORTED, drops: true, limit: 100, does: 'takes 100 tools from all servers together' } },
  'gemini-cli': {
    length: {
      ...GEMINI,
      limit: 63,
      does: 'cuts the middle out of a name over 63 characters with its prefix',
      full: (server, tool) => `mcp_${server}_${tool}`,
    },
    count: { ...REPORTED, drops: true, limit: 512, does: 'takes 512 tools' },
  },
};
