import { setTimeout as sleep } from 'node:timers/promises';
import {
  compareText,
  digestOf,
  isObject,
  type JsonObject,
  LIMITS,
  mapStrings,
  nestsDeeper,
  PlugproofError,
} from '@plugproof/core';
import type { Definitions } from '@plugproof/policy/internal';
import { META, MODERN, NEWEST_LEGACY } from '@plugproof/runtime-probe/internal';
import { type Channel, readLines, writeLine } from '../serve/lines.ts';
import { LOCKED_LISTS } from '../serve/vetter.ts';

/** Servers offer some tools only to a host that can do these. The gate's probe can do none. */
const CAPABLE = {
  roots: { listChanged: true },
  sampling: { tools: {} },
  elicitation: { form: {}, url: {} },
  tasks: { list: {}, cancel: {}, requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
  extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } },
};

const CLIENT_INFO = { name: 'plugproof', version: '1' };
/** For a server that adds its tools just after the handshake. */
const SETTLE_MS = 200;
/** Prompts and templates are optional, and some servers never answer for them. */
const OPTIONAL_WAIT_MS = 5000;

export interface Opened extends Channel {
  neutral(text: string): string;
  close(): Promise<unknown>;
}

interface Reading {
  /** Starts the server anew, since it fixes its era and its tools at the handshake. */
  open(): Promise<Opened>;
  readonly versions: readonly string[];
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

/** All that a server tells the model, in each of its eras, as a plain host and as a fully capable one would hear it. */
export async function readDefinitions(reading: Reading): Promise<Definitions> {
  const eras = new Set(reading.versions.map((version) => version === MODERN));
  const all: Definitions[] = [];
  for (const modern of eras) {
    for (const capabilities of [{}, CAPABLE]) {
      const opened = await reading.open();
      try {
        all.push(mapStrings(await listAll(new Lister(opened, reading), modern, capabilities), opened.neutral));
      } finally {
        await opened.close();
      }
    }
  }
  const merged = (key: 'tools' | 'prompts' | 'resourceTemplates') =>
    distinct(all.flatMap((each) => each[key])).sort((a, b) => compareText(String(a.name), String(b.name)));
  return {
    instructions: distinct(all.flatMap(({ instructions }) => instructions)),
    tools: merged('tools'),
    prompts: merged('prompts'),
    resourceTemplates: merged('resourceTemplates'),
  };
}

const distinct = <T>(values: readonly T[]): T[] => [...new Map(values.map((each) => [digestOf(each), each])).values()];

async function listAll(lister: Lister, modern: boolean, capabilities: JsonObject): Promise<Definitions> {
  const base = modern
    ? { _meta: { [META.version]: MODERN, [META.capabilities]: capabilities, [META.clientInfo]: CLIENT_INFO } }
    : {};
  const hello = modern
    ? await lister.require('server/discover', base)
    : await lister.require('initialize', { protocolVersion: NEWEST_LEGACY, capabilities, clientInfo: CLIENT_INFO });
  if (!modern) lister.send({ method: 'notifications/initialized' });
  const offered = isObject(hello.capabilities) ? hello.capabilities : {};
  const list = async (method: keyof typeof LOCKED_LISTS): Promise<JsonObject[]> => {
    const items: unknown[] = [];
    let cursor: unknown;
    for (let page = 0; page < LIMITS.pages && offered[method.split('/')[0] ?? '']; page++) {
      const params = { ...base, cursor };
      const result =
        method === 'tools/list'
          ? await lister.require(method, params)
          : await lister.ask(method, params, OPTIONAL_WAIT_MS);
      items.push(result?.[LOCKED_LISTS[method].key]);
      cursor = result?.nextCursor;
      if (typeof cursor !== 'string') break;
    }
    return items
      .flat()
      .filter(isObject)
      .filter(({ name }) => typeof name === 'string');
  };
  const first = await list('tools/list');
  const [prompts, resourceTemplates] = await Promise.all([
    list('prompts/list'),
    list('resources/templates/list'),
    sleep(SETTLE_MS),
  ]);
  // A tool that was reworded meanwhile is not approved by that.
  const late = lister.toolsChanged
    ? (await list('tools/list')).filter(({ name }) => !first.some((tool) => tool.name === name))
    : [];
  const instructions = typeof hello.instructions === 'string' && hello.instructions ? [hello.instructions] : [];
  return { instructions, tools: [...first, ...late], prompts, resourceTemplates };
}

/** The least of a client. The probe has judged the protocol already. */
class Lister {
  toolsChanged = false;
  readonly #waiting = new Map<unknown, (result: JsonObject | undefined) => void>();
  readonly #ended: Promise<undefined>;

  constructor(
    private readonly channel: Channel,
    private readonly reading: Reading,
  ) {
    const onLine = (message: unknown) =>
      isObject(message) && !nestsDeeper(message, LIMITS.nesting) && this.#take(message);
    this.#ended = readLines(channel.input, { onLine, onTooLong() {} }).then(() => undefined);
  }

  send(message: JsonObject): void {
    writeLine(this.channel.output, JSON.stringify({ jsonrpc: '2.0', ...message }));
  }

  /** Undefined after an error, an exit or too long a wait. */
  async ask(method: string, params: JsonObject, timeoutMs: number): Promise<JsonObject | undefined> {
    const id = this.#waiting.size + 1;
    const reply = new Promise<JsonObject | undefined>((resolve) => this.#waiting.set(id, resolve));
    this.send({ id, method, params });
    return Promise.race([reply, this.#ended, sleep(timeoutMs, undefined, { ref: false, signal: this.reading.signal })]);
  }

  async require(method: string, params: JsonObject): Promise<JsonObject> {
    const result = await this.ask(method, params, this.reading.timeoutMs);
    if (result) return result;
    throw new PlugproofError('unavailable', `${method} got no result when the server was started again`);
  }

  #take({ id, method, result }: JsonObject): void {
    if (method === 'notifications/tools/list_changed') this.toolsChanged = true;
    if (method === undefined) this.#waiting.get(id)?.(isObject(result) ? result : undefined);
    else if (id !== undefined) this.send({ id, ...(ANSWERS.get(method) ?? DECLINED) });
  }
}

const ANSWERS = new Map<unknown, JsonObject>([
  ['ping', { result: {} }],
  ['roots/list', { result: { roots: [] } }],
]);
const DECLINED = { error: { code: -1, message: 'The user declined' } };
