import type { Socket } from 'node:net';
import type { Duplex, Readable, Writable } from 'node:stream';

export type BackendName = 'bubblewrap' | 'unshare' | 'docker' | 'podman' | 'seatbelt' | 'custom' | 'none';

/** Folders as the confined process sees them. All are writable. But for a `home` of the caller's, they are capped and hold only decoys. */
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

/** A TCP connection that the process made to a name, with its other end in the caller's hands. */
export interface OutgoingConnection {
  /** In lower case, of letters, digits, `_`, `-` and dots. An allowed host may also be an address. */
  readonly host: string;
  readonly port: number;
  /** Nothing has been read from it. Its errors are handled, and it is destroyed when the sandbox ends. */
  readonly socket: Socket;
  /** The phase at the moment of the call. A connection that is kept alive can outlast the one that it began in. */
  phase(): string;
  /** Only for an allowed endpoint: connects to the real host. Rejects if the address guard or the host refuses. */
  readonly dial?: () => Promise<Socket>;
}

/** Answers for the network, on bubblewrap and unshare. Other backends ignore all of it. */
export interface Intercept {
  /** A change of phase waits briefly for a promise that it returns. If it throws or rejects, the connection ends. */
  onConnection(connection: OutgoingConnection): unknown;
  /** Besides 80, 443 and the port of each `http(s)://` URL in the command's arguments and variables. */
  readonly ports?: readonly number[];
  /** Ports of `localhost` or a 127.x address to take as well. The process cannot then listen on them itself. */
  readonly endpoints?: readonly { readonly host: string; readonly port: number }[];
  /** Hands over the connections to allowed endpoints too, instead of relaying them. */
  readonly takesAllowed?: boolean;
  /** Read-only files, as text by absolute path. In a folder of the machine's, one can only replace a file that is there. */
  readonly files?: Readonly<Record<string, string>>;
  /** Variables that the command gets unless it has them already. */
  readonly env?: Readonly<Record<string, string>>;
}

/** An unpacked container image. */
export interface ImageRoot {
  /** Never written to. When root launches, the files in it must be readable by others. */
  readonly path: string;
  /** The image's `User`: a name or a number, with an optional `:group`. Default root, which has no privileges here. */
  readonly user?: string;
}

export interface LaunchOptions extends Command {
  /** Default `auto`: the first backend that really launches, never `custom` or `none`. */
  readonly backend?: BackendName | 'auto';
  /** Files and folders to show read-only, each at its own path. The command's interpreter is added. */
  readonly mounts?: readonly string[];
  /** Like `mounts`, but what the command writes there stays. Where the two nest, the innermost decides. */
  readonly writableMounts?: readonly string[];
  /**
   * Folders, in a mount or in `root`, that become capped scratch and start with a copy of what they hold. They need not
   * exist. An entry too large to copy is shown read-only. Only on bubblewrap and unshare; with `imageArchive`, they start empty.
   */
  readonly throwAway?: readonly string[];
  /**
   * An existing folder of the caller's own making, below one that only the caller can enter. It becomes `scratch.home`,
   * with no cap and no decoys, and what is written there stays. Root gives the folder itself to the sandbox's user.
   */
  readonly home?: string;
  /** The file tree to run in, instead of the machine's. `command` and `cwd` are paths in it. Only on bubblewrap and unshare. */
  readonly root?: ImageRoot;
  readonly intercept?: Intercept;
  /** Called once the backend is known, for a command that names scratch folders. Replaces the fields it returns. */
  readonly withScratch?: (scratch: Scratch) => Partial<Command>;
  readonly limits?: Partial<Limits>;
  /** `HOST` or `HOST:PORT`. Default: no network. */
  readonly allowHosts?: readonly string[];
  /**
   * Told at once of each look-up or TCP connection that is not allowed, whatever `observe` is, and of the same one at most
   * once a minute. A look-up has no port. `host` holds only letters, digits, `_.:-`, and `?` for anything else.
   */
  readonly onBlocked?: (attempt: { host: string; port?: number }) => void;
  /** Given all that the command writes to stderr, as it comes. It may be called before `launch` resolves. */
  readonly onStderr?: (chunk: Buffer) => void;
  /** Default true. Turn it off for a process that runs for long: its limits are then also sampled less often. */
  readonly observe?: boolean;
  readonly image?: string;
  /**
   * With `image`: a `docker save` archive that holds it. An engine that lacks the image loads it from there, and never pulls.
   * Such an image is not trusted: its container is checked before it starts, it needs no shell, and `setUp` is refused.
   */
  readonly imageArchive?: () => Promise<string>;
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
  /** Whether `intercept` is in force. */
  readonly intercepting: boolean;
  /** By a decoy's path, as `behaviour.credentials` gives it: the letters and digits that only that file holds. */
  readonly decoyMarkers: ReadonlyMap<string, string>;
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
