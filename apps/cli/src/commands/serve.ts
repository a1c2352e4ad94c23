import { printable, serve } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { explainFailure } from '../failure.ts';
import { AUDIT_OPTIONS, auditOptions, LOCK_OPTION } from '../file-options.ts';

const PARENT_CHECK_MS = 1000;

export default defineCommand({
  usage: 'serve NAME [OPTIONS]',
  positionals: [1, 1],
  options: {
    ...LOCK_OPTION,
    ...AUDIT_OPTIONS,
    audit: { value: 'FILE', help: "Log here, and not in the server's own log" },
  },
  examples: ['plugproof serve files', 'plugproof serve files --lock ~/work/plugproof.lock'],
  async run({ flags, positionals: [name = ''] }, terminal) {
    const { cwd, env, signal } = terminal.common;
    let refusedWith: number | undefined;
    const serving = serve({
      ...auditOptions(flags),
      cwd,
      env,
      signal: AbortSignal.any([signal, orphaned()]),
      name,
      lock: flags.lock,
      input: process.stdin,
      output: process.stdout,
      onLog: terminal.err,
      onRefusal(error) {
        refusedWith = explainFailure(error, terminal);
        // A person at a terminal has read it, and sends no request.
        if (process.stdin.isTTY) process.stdin.destroy();
      },
    });
    try {
      const { reason } = await serving;
      if (reason) terminal.err(`plugproof: ${printable(reason)}`);
      return reason ? 1 : 0;
    } catch (error) {
      if (refusedWith === undefined) throw error;
      return refusedWith;
    } finally {
      // The process exits as soon as this returns.
      await new Promise((resolve) => process.stdout.write('', resolve));
    }
  },
});

/** A host's death usually closes our input, but not while that is unread or another of its children holds it too. */
function orphaned(): AbortSignal {
  const [parent, controller] = [process.ppid, new AbortController()];
  setInterval(() => process.ppid !== parent && controller.abort(), PARENT_CHECK_MS).unref();
  return controller.signal;
}
