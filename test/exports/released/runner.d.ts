import { AuditSink, Tool, Provenance, RunReport } from "./core.js";
interface Expect { readonly text?: string; readonly pattern?: string; readonly pointer?: string; readonly equals?: unknown; readonly schema?: unknown; readonly error?: boolean | string; }
interface Step { readonly id: string; readonly server?: string; readonly tool: string; readonly args?: Readonly<Record<string, unknown>>; readonly expect?: Expect | readonly Expect[]; readonly parallel?: boolean; }
declare const REPORT_FORMATS: readonly [ "markdown", "html", "pdf", "json"
];
interface Request { readonly formatVersion?: 1; readonly goal: string; readonly gather: readonly Step[]; readonly report?: { readonly title?: string; readonly file?: string; readonly format?: (typeof REPORT_FORMATS)[number]; readonly summary?: string | boolean; }; }
interface ToolClient { readonly serverInfo?: { readonly name?: string; readonly version?: string; }; listTools(): Promise<readonly Tool[]>; callTool(name: string, args: unknown): Promise<unknown>; }
interface Connection { readonly client: ToolClient; readonly sandbox?: Provenance["sandbox"]; readonly portable?: (text: string) => string; }
interface Servers { readonly names: readonly string[]; allowedTools(server: string): readonly string[] | "all"; open(server: string): Promise<Connection>; readonly secrets?: readonly string[]; }
interface RunnerOptions { readonly audit?: AuditSink; readonly signal?: AbortSignal; readonly now?: () => Date; readonly concurrency?: number; readonly onStep?: (message: string) => void; }
interface Message { readonly role: "system" | "user" | "assistant"; readonly content: string; }
interface Completion { readonly text: string; readonly cutOff?: boolean; readonly promptTokens?: number; readonly completionTokens?: number; }
interface Model { readonly name: string; complete(messages: readonly Message[], signal?: AbortSignal): Promise<Completion>; }
interface AskOptions extends RunnerOptions { readonly model: Model; readonly rounds?: number; }
interface Answered { readonly request: Request; readonly report: RunReport; readonly proposedFile?: string; }
declare function planGoal(goal: string, servers: Servers, options: AskOptions): Promise<Request>;
declare function askGoal(goal: string, servers: Servers, options: AskOptions): Promise<Answered>;
interface ChatEndpoint { readonly url: string; readonly name: string; readonly key?: string; readonly timeoutMs?: number; }
declare function chatModel({ url, name, key, timeoutMs }: ChatEndpoint): Model;
declare function parseRequest(source: string | Uint8Array, label?: string): Promise<Request>;
declare function runRequest(request: Request, servers: Servers, options?: RunnerOptions): Promise<RunReport>;
export { type Answered, type AskOptions, type ChatEndpoint, type Completion, type Expect, type Message, type Model, type Request, type RunnerOptions, type Servers, type Step, type ToolClient, askGoal, chatModel, parseRequest, planGoal, runRequest };
