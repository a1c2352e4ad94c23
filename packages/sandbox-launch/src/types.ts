import type { Duplex, Readable, Writable } from 'node:stream';

export type BackendName = 'bubblewrap' | 'unshare' | 'docker' | 'podman' | 'seatbelt' | 'custom' | 'none';

/** Folders as the confined process sees them. All are writable, capped and empty but for decoys. */
export interface Scratch {
  readonly home: string;
  readonly tmp: string;
  /** The default working folder. */
  readonly work: string;
}

export interface Command {
  /** A path, or a name to look up on the caller's PATH (in a container, on the image's). */
  readonly command: string;
  readonly args?: readonly string[];
  /** The whole environment, beside PATH, HOME, TMPDIR and LANG. */
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /**
   * Shell text that lays out the scratch folders. It runs inside the checked boundary, in `scratch.work`, without
   * `env`, and stops at its first failure. Nothing that it does is observed, so it must be the caller's own.
   */
  readonly setUp?: string;
}

export interface Limits {
  readonly memoryBytes: number;
  readonly processes: number;
  readonly scratchBytes: number;
  readonly cpus: number;
}

export interface LaunchOptions extends Command {
  /** Default `auto`: the first backend that really launches, never `custom` or `none`. */
  readonly backend?: BackendName | 'auto';
  /** Files and folders to show read-only, each at its own path. The command's interpreter is added. */
  readonly mounts?: readonly string[];
  /** Like `mounts`, but what the command writes there stays. Where the two nest, the innermost decides. */
  readonly writableMounts?: readonly string[];
  /** Called once the backend is known, for a command that names scratch folders. Replaces the fields it returns. */
  readonly withScratch?: (scratch: Scratch) => Partial<Command>;
  readonly limits?: Partial<Limits>;
  /** `HOST` or `HOST:PORT`. Default: no network. */
  readonly allowHosts?: readonly string[];
  /** Default true. */
  readonly observe?: boolean;
  readonly image?: string;
  /** With `custom`: the boundary that the operator says is around us. */
  readonly runtime?: string;
  /** Makes `connect` available. */
  readonly inbound?: boolean;
  /** Where to find programs and engines. Never passed to the confined process. Default `process.env`. */
  readonly hostEnv?: Readonly<Record<string, string | undefined>>;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export type Enforcement = 'enforced' | 'best-effort' | 'not-enforced';

export interface Receipt {
  readonly backend: BackendName;
  /** The boundary was checked before the first instruction. Never true for `custom` and `none`. */
  readonly verified: boolean;
  readonly checks: readonly string[];
  readonly network: 'none' | 'allow-list' | 'unrestricted' | 'unknown';
  readonly allowedHosts?: readonly string[];
  readonly limits: Readonly<Record<keyof Limits, { readonly value: number; readonly enforcement: Enforcement }>>;
  readonly image?: string;
  readonly runtime?: { readonly declared?: string; readonly detected?: string };
}

export type Coverage = 'observed' | 'partial' | 'not-observed';

/** Paths in the scratch home start with `~/`; the others are absolute. Repeats within a phase are listed once. */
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
    readonly path: string;
    readonly outcome: 'written' | 'deleted' | 'refused';
    /** Present for a change of permissions, and for a deletion that was refused. */
    readonly action?: 'chmod' | 'delete';
    readonly phase: string;
  }[];
  /** Paths that were created in the way of `mkdtemp` and `mkstemp`, so their names are likely to be random. */
  readonly temporary?: readonly string[];
  readonly programs: readonly {
    readonly program: string;
    /** One that was cut short ends in `…`, and `…` alone stands for those that were left out. */
    readonly args: readonly string[];
    /** The program was absent or not executable. */
    readonly failed?: boolean;
    readonly phase: string;
  }[];
  readonly credentials: readonly { readonly path: string; readonly phase: string }[];
  readonly leaks: readonly { readonly path: string; readonly via: 'output' | 'host-name'; readonly phase: string }[];
  /** A path, host or program is missing from the lists. */
  readonly truncated: boolean;
  /** From the first instruction until the exit. `graceMs` is the time that `stop` allowed before SIGTERM. */
  readonly watched?: { readonly until: 'exit'; readonly graceMs: number };
}

export interface Exit {
  readonly code: number | null;
  readonly signal: string | null;
}

export interface Outcome {
  readonly backend?: BackendName;
  readonly exit: Exit;
  /** `itself` when it ended without a signal from us. */
  readonly endedBy: 'itself' | 'term' | 'kill' | 'timeout' | 'abort' | 'limit';
  readonly limitsHit: readonly ('memory' | 'processes' | 'scratch')[];
  /** `tail` continues `head`, with a gap when `bytes` is more than both. */
  readonly stderr: { readonly head: string; readonly tail: string; readonly bytes: number };
  readonly behaviour: Behaviour;
  /** What could not be cleaned up. Empty when nothing is left. */
  readonly leftovers: readonly string[];
}

export interface Sandboxed {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly receipt: Receipt;
  readonly scratch: Scratch;
  /** The command's process id on this machine; for a container, its first process's. Absent with a remote engine. */
  readonly pid?: number;
  /** Never rejects. */
  readonly exited: Promise<Exit>;
  /** Bytes written to stderr so far. */
  stderrBytes(): number;
  /** What it has written to stderr so far. */
  stderr(): Outcome['stderr'];
  /** Labels what is observed from now on. The first phase is `start-up`. Waits briefly for work in progress. */
  phase(name: string): Promise<void>;
  /** Reaches a port that the process listens on, inside its own network. */
  connect(port: number): Promise<Duplex>;
  /** Closes stdin, waits `graceMs`, sends SIGTERM, waits `termGraceMs`, kills and cleans up. Safe to call again. */
  stop(options?: { readonly graceMs?: number; readonly termGraceMs?: number }): Promise<Outcome>;
}

export type ChooseOptions = Pick<LaunchOptions, 'backend' | 'image' | 'runtime' | 'allowHosts' | 'hostEnv' | 'signal'>;

export type BackendTrial =
  | {
      readonly backend: BackendName;
      readonly works: true;
      readonly checks: Receipt['checks'];
      readonly limits: Receipt['limits'];
      readonly observes: Behaviour['channels'];
      /** Whether it takes `allowHosts`. */
      readonly egress: boolean;
    }
  | { readonly backend: BackendName; readonly works: false; readonly reason: string; readonly remedy?: string };

export type Runtime = 'docker' | 'podman' | 'kubernetes' | 'firejail' | 'gvisor' | 'seatbelt';

/** What this process itself runs inside. */
export interface Surroundings {
  /** The most specific boundary found. Absent when there is none. */
  readonly runtime?: Runtime;
  /** Every boundary found, each with its sign: a pod may also be gVisor, for one. */
  readonly found: readonly { readonly runtime: Runtime; readonly evidence: string }[];
}
