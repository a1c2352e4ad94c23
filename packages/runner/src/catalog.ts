import { type Gap, PlugproofError, reasonOf, systemCode, type Tool } from '@plugproof/core';
import { hint } from './request.ts';
import type { Servers, Step } from './types.ts';

export type OpenServer = Awaited<ReturnType<Servers['open']>> & { readonly tools: readonly Tool[] };

/** Why a step gives no claim. */
export type Obstacle = Pick<Gap, 'kind' | 'reason'>;

/** Errors that end the whole run. Any other only says that one server or call failed. */
export const isFatal = (error: unknown): boolean =>
  error instanceof PlugproofError && ['aborted', 'not-written', 'usage', 'config'].includes(error.code);

/** The servers, their tools and what may be called. Each list is read once, so nothing later can widen it. */
export class Catalog {
  private readonly opened = new Map<string, Promise<OpenServer | Obstacle>>();

  constructor(private readonly servers: Servers) {}

  serverOf(step: Step): string {
    const { names } = this.servers;
    return step.server ?? (names.length === 1 ? names[0] : undefined) ?? '';
  }

  /** What is wrong with the step's server name. */
  unknownServer(step: Step): string | undefined {
    const { names } = this.servers;
    if (names.includes(this.serverOf(step))) return undefined;
    const known = names.length > 0 ? `the servers are ${names.join(', ')}` : 'no server is configured';
    return step.server === undefined
      ? `step "${step.id}" must name its server; ${known}`
      : `step "${step.id}" names the unknown server "${step.server}"${hint(step.server, names)}; ${known}`;
  }

  allows(server: string, name: string): boolean {
    const allowed = this.servers.allowedTools(server);
    return allowed === 'all' || allowed.includes(name);
  }

  open(server: string): Promise<OpenServer | Obstacle> {
    const opening = this.opened.get(server) ?? this.list(server);
    this.opened.set(server, opening);
    return opening;
  }

  /** The step's tool, if it is there and may be called. */
  async find(step: Step): Promise<(OpenServer & { readonly tool: Tool }) | Obstacle> {
    const server = this.serverOf(step);
    if (!this.allows(server, step.tool)) return notAllowed(server, step.tool);
    const opened = await this.open(server);
    if ('reason' in opened) return opened;
    const tool = opened.tools.find(({ name }) => name === step.tool);
    if (tool) return { ...opened, tool };
    const names = opened.tools.map(({ name }) => name).filter((name) => this.allows(server, name));
    return { kind: 'unavailable', reason: `${server} lists no tool "${step.tool}"${hint(step.tool, names)}` };
  }

  private async list(server: string): Promise<OpenServer | Obstacle> {
    try {
      const connection = await this.servers.open(server);
      return { ...connection, tools: await connection.client.listTools() };
    } catch (error) {
      if (isFatal(error)) throw error;
      return { kind: systemCode(error) === 'refused' ? 'refused' : 'unavailable', reason: reasonOf(error) };
    }
  }
}

export const notAllowed = (server: string, tool: string): Obstacle => ({
  kind: 'refused',
  reason: `"${tool}" is not among the allowed tools of ${server}`,
});
