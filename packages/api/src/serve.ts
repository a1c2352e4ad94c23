import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { PlugproofError, printable, reasonOf } from '@plugproof/core';
import {
  type Context,
  LOCK_FILE,
  LockPlace,
  prepareServer,
  readLock,
  refuseRequests,
  requireLocked,
  ServerState,
  type Serving,
} from '@plugproof/engine/internal';
import { requireNotDenied } from './approve/denial.ts';
import { type CommonOptions, withContext } from './context.ts';
import { loadConfig } from './settings/config.ts';

export interface ServeOptions extends CommonOptions {
  readonly name: string;
  /** Default `plugproof.lock` in `cwd`. */
  readonly lock?: string;
  /** The host's messages, a line each. */
  readonly input: Readable;
  readonly output: Writable;
  /** Takes each line for the host's log: the server's stderr, and what was withheld or blocked. */
  readonly onLog?: (line: string) => void;
  /** Told why the server is not started, before the host's requests are answered with that. */
  readonly onRefusal?: (error: unknown) => void;
}

export interface ServeResult {
  /** `fail` if the server or the relay ended the session, and not the host. */
  readonly verdict: 'pass' | 'fail';
  readonly reason?: string;
}

const AUDIT_FILE = 'audit.jsonl';

/** Runs a locked server until its host or it ends. If it cannot be started, the host is told why before this rejects. */
export async function serve(options: ServeOptions): Promise<ServeResult> {
  const { name, input, output, signal, cwd = process.cwd(), env = process.env } = options;
  // A host that has gone away shows as the end of the input.
  output.on('error', () => {});
  let isRelaying = false;
  try {
    const place = new LockPlace(options.lock ?? LOCK_FILE, { cwd, env });
    const entry = place.entry(name, requireLocked(name, readLock(place.file, { cwd }), place.file));
    const state = new ServerState(place, name, { env });
    const audit = options.audit ?? state.file(AUDIT_FILE);
    return await withContext('serve', { ...options, audit }, async (context) => {
      const ready = await prepare({ entry, place, state }, options, context);
      isRelaying = true;
      const reason = await ready.relay({ input, output });
      return { verdict: reason ? 'fail' : 'pass', reason };
    });
  } catch (error) {
    if (isRelaying || signal?.aborted) throw error;
    options.onRefusal?.(error);
    const hint = error instanceof PlugproofError && error.hint ? `. ${error.hint}` : '';
    await refuseRequests({ input, output }, `plugproof did not start ${name}: ${reasonOf(error)}${hint}`, signal);
    throw error;
  }
}

async function prepare(locked: Pick<Serving, 'entry' | 'place' | 'state'>, { onLog }: ServeOptions, given: Context) {
  const { entry, place } = locked;
  // A host starts a server in whatever project is open, and nothing there has a say.
  const context = { ...given, cwd: dirname(place.path) };
  try {
    requireNotDenied(entry.name, entry.server, await loadConfig({}, context));
    return await prepareServer({ ...locked, log: (line) => onLog?.(printable(line)) }, context);
  } catch (error) {
    context.audit.record('refusal', { outcome: 'failed', server: entry.name, reason: reasonOf(error) });
    throw error;
  }
}
