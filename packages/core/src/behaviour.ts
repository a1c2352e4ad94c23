/** The shapes that `sandbox-launch` produces, as a report stores them. The compiler checks that the two agree. */

export type Enforcement = 'enforced' | 'best-effort' | 'not-enforced';

export interface SandboxRecord {
  readonly backend: string;
  /** The boundary was checked before the first instruction. Never true for `custom` and `none`. */
  readonly verified: boolean;
  readonly checks: readonly string[];
  readonly network: 'none' | 'allow-list' | 'unrestricted' | 'unknown';
  readonly allowedHosts?: readonly string[];
  readonly limits: Readonly<Record<string, { readonly value: number; readonly enforcement: Enforcement }>>;
  readonly image?: string;
  /** The boundary that plugproof itself ran inside. */
  readonly runtime?: { readonly declared?: string; readonly detected?: string };
}

export type Coverage = 'observed' | 'partial' | 'not-observed';

/** `phase` is `start-up`, `listing`, `shutdown`, or `tool:NAME`, `resource:URI`, `prompt:NAME`. */
export interface Behaviour {
  readonly channels: Readonly<Record<'network' | 'writes' | 'programs' | 'credentials', Coverage>>;
  readonly network: readonly {
    readonly host: string;
    readonly port?: number;
    readonly allowed: boolean;
    readonly phase: string;
  }[];
  /** Ports that were open at the end of a phase, each listed once. There is no `port` when the system chose it. */
  readonly listening?: readonly {
    /** `0.0.0.0` and `::` stand for every interface. */
    readonly address: string;
    readonly port?: number;
    readonly protocol: 'tcp' | 'udp';
    readonly phase: string;
  }[];
  /** Unix sockets, whether or not the call succeeded. An abstract name starts with `@`. */
  readonly sockets?: readonly { readonly path: string; readonly action: 'bind' | 'connect'; readonly phase: string }[];
  readonly writes: readonly {
    /** `*` stands for a random part of a name, and `**` for the many files of one folder. */
    readonly path: string;
    readonly outcome: 'written' | 'deleted' | 'refused';
    /** Present for a change of permissions, and for a deletion that was refused. */
    readonly action?: 'chmod' | 'delete';
    readonly phase: string;
  }[];
  readonly programs: readonly {
    readonly program: string;
    readonly args: readonly string[];
    /** The program was absent or not executable. */
    readonly failed?: boolean;
    readonly phase: string;
  }[];
  /** Reads of decoy files. Paths start with `~/`. */
  readonly credentials: readonly { readonly path: string; readonly phase: string }[];
  /** A decoy's content was seen leaving. */
  readonly leaks: readonly { readonly path: string; readonly via: 'output' | 'host-name'; readonly phase: string }[];
  /** A path, host or program is missing from the lists. */
  readonly truncated: boolean;
  /** From the first instruction until the exit. `graceMs` is the time between the end of its input and SIGTERM. */
  readonly watched?: { readonly until: 'exit'; readonly graceMs: number };
}
