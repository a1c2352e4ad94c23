import type { Readable, Writable } from 'node:stream';
import { PlugproofError, printable, reasonOf } from '@plugproof/core';
import {
  LOCK_FILE,
  LockPlace,
  prepareServer,
  readLock,
  refuseRequests,
  requireLocked,
  ServerState,
} from '@plugproof/engine/internal';
import { type CommonOptions, withContext } from './context.ts';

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
  const { name, input, output, onLog = () => {}, signal } = options;
  // A host that has gone away shows as the end of the input.
  output.on('error', () => {});
  let isRelaying = false;
  try {
    const surroundings = { cwd: options.cwd ?? process.cwd(), env: options.env ?? process.env };
    const place = new LockPlace(options.lock ?? LOCK_FILE, surroundings);
    const entry = place.entry(name, requireLocked(name, readLock(place.file, surroundings), place.file));
    const state = new ServerState(place, name, surroundings);
    return await withContext(
      'serve',
      { ...options, audit: options.audit ?? state.file(AUDIT_FILE) },
      async (context) => {
        const ready = await prepareServer(
          {
            entry,
            place,
            state,
            install: async (permit) => (await import('./approve/install.ts')).installEntry(entry, permit, context),
            log: (line, from) =>
              onLog(`${from === 'plugproof' && !line.startsWith('plugproof ') ? 'plugproof: ' : ''}${printable(line)}`),
          },
          context,
        ).catch((error: unknown) => {
          context.audit.record('refusal', { outcome: 'failed', server: name, reason: reasonOf(error) });
          throw error;
        });
        isRelaying = true;
        const reason = await ready.relay({ input, output });
        return { verdict: reason ? 'fail' : 'pass', reason };
      },
    );
  } catch (error) {
    if (isRelaying || signal?.aborted) throw error;
    options.onRefusal?.(error);
    const hint = error instanceof PlugproofError && error.hint ? `. ${error.hint}` : '';
    await refuseRequests({ input, output }, `plugproof did not start ${name}: ${reasonOf(error)}${hint}`, signal);
    throw error;
  }
}
