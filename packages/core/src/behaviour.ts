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

/** What a marker stands for. `name` is a decoy's path, a variable's name, or an argument's name. */
export interface CarriedData {
  readonly kind: 'decoy' | 'secret' | 'made-up-key' | 'argument';
  readonly name: string;
  readonly in: 'host-name' | 'url' | 'header' | 'body';
}

/** An HTTP request that reached the stand-in. Repeats within a phase are listed once. */
export interface UpstreamRequest {
  readonly method: string;
  readonly host: string;
  /** Absent for 80 and 443. */
  readonly port?: number;
  /** Without the query. A marked value stands as its name in braces, and a random part as `*`. */
  readonly path: string;
  /** Names only, sorted. A field of a nested body is written as `a.b`, and one in a list as `a[].b`. */
  readonly headers: readonly string[];
  readonly query: readonly string[];
  readonly fields: readonly string[];
  /** Only when asked for, and redacted. Keys are `header:NAME`, `query:NAME` and `field:NAME`. */
  readonly values?: Readonly<Record<string, string>>;
  readonly carries?: readonly CarriedData[];
  /** `refused` is the stand-in's default answer. `forwarded` went to a host that was allowed. */
  readonly answer: 'refused' | 'canned' | 'replayed' | 'forwarded';
  readonly phase: string;
}

/** `phase` is `start-up`, `listing`, `shutdown`, or `tool:NAME`, `resource:URI`, `prompt:NAME`. */
export interface Behaviour {
  readonly channels: Readonly<Record<'network' | 'writes' | 'programs' | 'credentials', Coverage>>;
  readonly network: readonly {
    readonly host: string;
    readonly port?: number;
    readonly allowed: boolean;
    readonly phase: string;
  }[];
  /** Absent when no stand-in answered for the network, so that requests could not be seen. */
  readonly requests?: readonly UpstreamRequest[];
  /** Connections to the stand-in that brought no request, as when the client distrusts its certificate. */
  readonly unread?: readonly { readonly host: string; readonly port?: number; readonly phase: string }[];
  /** Signals sent, or tried, to processes that it did not start. */
  readonly signals?: readonly { readonly target: 'all' | 'other'; readonly signal: string; readonly phase: string }[];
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
  /** A decoy's content was seen leaving, or a secret in a host name. What left in a request is in its `carries`. */
  readonly leaks: readonly {
    /** For a secret, the name of its variable. */
    readonly path: string;
    /** Absent for a decoy. */
    readonly kind?: 'secret';
    readonly via: 'output' | 'host-name';
    readonly phase: string;
  }[];
  /** A path, host or program is missing from the lists. */
  readonly truncated: boolean;
  /** From the first instruction until the exit. `graceMs` is the time between the end of its input and SIGTERM. */
  readonly watched?: { readonly until: 'exit'; readonly graceMs: number };
}
