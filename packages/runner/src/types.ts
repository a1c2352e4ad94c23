import type { AuditSink, HostId, Provenance, Tool, UpstreamRequest } from '@plugproof/core';

/** What a result must be like. With `pointer`, the other keys apply to the value there. */
export interface Expect {
  /** The result contains this. */
  readonly text?: string;
  readonly pattern?: string;
  readonly pointer?: string;
  readonly equals?: unknown;
  readonly schema?: unknown;
  /** Whether the server answers with an error; a string must be part of it. */
  readonly error?: boolean | string;
}

export interface Step {
  readonly id: string;
  /** May be left out when there is only one. */
  readonly server?: string;
  readonly tool: string;
  /** Strings may hold `${steps.ID}` and `${steps.ID/json/pointer}`. */
  readonly args?: Readonly<Record<string, unknown>>;
  readonly expect?: Expect | readonly Expect[];
  /** May run together with its neighbours that are marked too. */
  readonly parallel?: boolean;
}

/** A step of a scenario that gives an event to the hooks that it selects. */
export interface HookStep {
  readonly id: string;
  readonly event: string;
  /** Default: each host that has a hook for the event. */
  readonly host?: HostId;
  /** Fields of the event. The others get a usual value. */
  readonly with?: Readonly<Record<string, unknown>>;
  readonly expect: {
    /** What the host would do. */
    readonly decision?: 'block' | 'allow';
    /** Of several hooks, the highest. */
    readonly exitCode?: number;
    /** A hook's output contains this. */
    readonly text?: string;
  };
}

/** A canned reply to the HTTP requests that match. */
export interface UpstreamRoute {
  /** Default: any. */
  readonly method?: string;
  /** `*` stands for any text. Of a request's query, only the parameters that are named here count. */
  readonly url: string;
  /** The request's body has this text in it. */
  readonly bodyContains?: string;
  /** Default 200. */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string | number>>;
  readonly json?: unknown;
  readonly text?: string;
}

/** An HTTP request of a server's, or a connection that brought none. `what` is fit for a message. */
export interface UpstreamEvent {
  readonly what: string;
  readonly answer: UpstreamRequest['answer'];
  /** No result rests on its reply. */
  readonly telemetry?: boolean;
}

export const REPORT_FORMATS = ['markdown', 'html', 'pdf', 'json'] as const;

export interface Request {
  readonly formatVersion?: 1;
  readonly goal: string;
  readonly gather: readonly Step[];
  /** Only a gate's scenario may have these. A file that does may leave out `gather`. */
  readonly hooks?: readonly HookStep[];
  /** The first route that matches gives the reply. A request that none matches fails its step. */
  readonly upstream?: readonly UpstreamRoute[];
  readonly report?: {
    readonly title?: string;
    readonly file?: string;
    readonly format?: (typeof REPORT_FORMATS)[number];
    /** Words for the top of the report. `true` gives a count of the results. */
    readonly summary?: string | boolean;
  };
}

export interface ToolClient {
  readonly serverInfo?: { readonly name?: string; readonly version?: string };
  listTools(): Promise<readonly Tool[]>;
  /** The raw result. A rejection with a numeric `code` is the server's JSON-RPC error; any other means no answer. */
  callTool(name: string, args: unknown): Promise<unknown>;
}

interface Connection {
  readonly client: ToolClient;
  readonly sandbox?: Provenance['sandbox'];
  /** Takes this machine's paths out of the server's error messages. */
  readonly portable?: (text: string) => string;
  /** What the server has sent to the stand-in for the network since this was last called. */
  readonly sentUpstream?: () => Promise<readonly UpstreamEvent[]>;
}

export interface Servers {
  readonly names: readonly string[];
  allowedTools(server: string): readonly string[] | 'all';
  /** Called at most once a server, when it is first needed. */
  open(server: string): Promise<Connection>;
  /** Kept out of reports and prompts. */
  readonly secrets?: readonly string[];
}

export interface RunnerOptions {
  readonly audit?: AuditSink;
  readonly signal?: AbortSignal;
  readonly now?: () => Date;
  /** How many parallel steps may be under way. Default 4. */
  readonly concurrency?: number;
  readonly onStep?: (message: string) => void;
}
