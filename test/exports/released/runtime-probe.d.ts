import { Writable, Readable, Duplex } from "node:stream";
import { Tool, Prompt, Resource, CallRecord, Severity, ScorecardRow, AuditSink } from "./core.js";
import { IncomingHttpHeaders } from "node:http";
interface Connection { readonly stdin: Writable; readonly stdout: Readable; readonly exited?: Promise<{ readonly code: number | null; readonly signal: string | null; }>; phase?(name: string): Promise<void> | void; close?(): Promise<unknown> | undefined; }
interface Streams { readonly stdin: Writable | null; readonly stdout: Readable | null; }
type Endpoint = Streams | { readonly connect: () => Promise<Connection> | Connection; } | HttpEndpoint;
interface HttpEndpoint { readonly url: string; readonly transport?: "streamable-http" | "sse"; readonly headers?: Readonly<Record<string, string>>; readonly allowHosts?: readonly string[]; readonly typed?: boolean; readonly dial?: (port: number) => Promise<Duplex>; readonly exited?: Connection["exited"]; readonly pid?: number; phase?(name: string): Promise<void> | void; }
interface ProbeOptions { readonly timeoutMs?: number; readonly calls?: "none" | "read-only" | "all" | readonly string[]; readonly secrets?: readonly string[]; readonly onTranscript?: (direction: "sent" | "received", line: string) => void; readonly audit?: AuditSink; readonly signal?: AbortSignal; }
interface Violation { readonly check: string; readonly severity: Severity; readonly message: string; readonly subject?: string; readonly detail?: readonly string[]; }
interface Failure { readonly kind: "exited" | "timeout" | "unreachable" | "unauthorized" | "protocol"; readonly phase: string; readonly message: string; readonly connection: number; readonly stdout?: readonly string[]; }
interface Observation { readonly connected: boolean; readonly failure?: Failure; readonly transport: "stdio" | "streamable-http" | "sse"; readonly protocolVersions: readonly string[]; readonly serverInfo?: { readonly name?: string; readonly version?: string; }; readonly instructions?: string; readonly startupMs?: number; readonly tools: readonly Tool[]; readonly prompts: readonly Prompt[]; readonly resources: readonly Resource[]; readonly resourceTemplates: readonly Resource[]; readonly calls: readonly (CallRecord & { readonly text?: string; })[]; readonly violations: readonly Violation[]; readonly scorecard: readonly ScorecardRow[]; }
interface Client { readonly serverInfo: { readonly name?: string; readonly version?: string; }; readonly protocolVersion: string; listTools(): Promise<readonly Tool[]>; callTool(name: string, args: unknown, options?: { readonly timeoutMs?: number; }): Promise<unknown>; close(): Promise<void>; }
declare function openClient(endpoint: Endpoint, options?: Omit<ProbeOptions, "calls">): Promise<Client>;
interface GuardOptions { readonly headers?: Readonly<Record<string, string>>; readonly allowHosts?: readonly string[]; readonly typed?: boolean; readonly audit?: AuditSink; readonly resolve?: (host: string) => Promise<readonly string[]>; readonly dial?: (address: string, port: number) => Promise<Duplex>; }
interface FetchOptions extends GuardOptions { readonly maxBytes?: number; readonly timeoutMs?: number; readonly signal?: AbortSignal; }
interface Fetched { readonly url: string; readonly status: number; readonly headers: IncomingHttpHeaders; readonly body: Buffer; }
declare function guardedFetch(url: string, options?: FetchOptions): Promise<Fetched>;
declare function probe(endpoint: Endpoint, options?: ProbeOptions): Promise<Observation>;
export { type Client, type Connection, type Endpoint, type Failure, type FetchOptions, type Fetched, type HttpEndpoint, type Observation, type ProbeOptions, type Streams, type Violation, guardedFetch, openClient, probe };
