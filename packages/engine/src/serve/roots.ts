import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isObject, type JsonObject, valueAt } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';

/** Nothing in the protocol says when a server has applied its roots, and one that checks them on disk takes a while. */
const SETTLE_MS = 150;
const HOST_WAIT_MS = 2000;

/**
 * Tells a server of its mounted folders, as roots. The host's own roots are passed on too, but they name folders
 * that the sandbox does not show, and some hosts have none.
 */
export class MountedRoots {
  readonly #roots: readonly JsonObject[];
  /** The ids of the server's requests for roots that the host has yet to answer. */
  readonly #asked = new Set<unknown>();
  #hostHasRoots = true;
  #settle?: () => void;
  /** Present from the server's first request for roots until it has had a moment to take them in. A call should wait for it. */
  settling?: Promise<void>;

  constructor(mounts: readonly string[]) {
    const folders = mounts.filter((path) => attempt(() => statSync(path).isDirectory()));
    this.#roots = folders.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) }));
  }

  /** A message of the host, as the server is to get it. */
  fromHost(message: JsonObject): JsonObject {
    const { method, params, id } = message;
    if (this.#roots.length === 0) return message;
    if (method === undefined) return this.#asked.delete(id) ? this.#reply(id, message.result) : message;
    if (!isObject(params)) return message;
    if (method === 'initialize') {
      this.#hostHasRoots = isObject(valueAt(params, '/capabilities/roots'));
      const capabilities = { ...(params.capabilities as object), roots: {} };
      return this.#hostHasRoots ? message : { ...message, params: { ...params, capabilities } };
    }
    // In the stateless era, the host's roots come with the request that it sends again.
    const responses = isObject(params.inputResponses) ? Object.entries(params.inputResponses) : [];
    if (!responses.some(([, response]) => hasRoots(response))) return message;
    const all = responses.map(([key, response]) => [key, hasRoots(response) ? this.#withMounts(response) : response]);
    return { ...message, params: { ...params, inputResponses: Object.fromEntries(all) } };
  }

  /** The reply to a request of the server that the host cannot answer. Undefined if the host is to get the request. */
  answer({ method, id }: JsonObject): JsonObject | undefined {
    if (method !== 'roots/list' || this.#roots.length === 0) return undefined;
    if (!this.#settle) this.#beginSettling();
    if (!this.#hostHasRoots) return this.#reply(id, undefined);
    this.#asked.add(id);
    return undefined;
  }

  #beginSettling(): void {
    this.settling = new Promise<void>((resolve) => {
      this.#settle = () => {
        this.settling = undefined;
        resolve();
      };
      setTimeout(this.#settle, HOST_WAIT_MS).unref();
    });
  }

  #reply(id: unknown, result: unknown): JsonObject {
    if (this.settling) setTimeout(() => this.#settle?.(), SETTLE_MS);
    return { jsonrpc: '2.0', id, result: this.#withMounts(hasRoots(result) ? result : { roots: [] }) };
  }

  #withMounts(result: { readonly roots: readonly unknown[] }): JsonObject {
    const isMounted = (root: unknown) => this.#roots.some(({ uri }) => uri === valueAt(root, '/uri'));
    return { ...result, roots: [...this.#roots, ...result.roots.filter((root) => !isMounted(root))] };
  }
}

const hasRoots = (value: unknown): value is { readonly roots: readonly unknown[] } =>
  isObject(value) && Array.isArray(value.roots);
