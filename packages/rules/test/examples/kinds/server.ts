import { gate } from '@plugproof/api';
import { folder, needs } from '@plugproof/testkit';
import { needsLinux, serverFiles } from '@plugproof/testkit/packages';
import { showFiles } from './files.ts';
import { part } from './show.ts';

/**
 * An example that `gate` is run on, in the sandbox. A side is the code that a correct server runs as it starts, or
 * `{ before, onCall, files, options }`, where `onCall` runs in its read-only tool. The code can use `fs`, `os` and `cp`.
 */
export function inServer(fails, passes, { note } = {}) {
  const side = (given) => {
    const { files = {}, options, ...code } = typeof given === 'string' ? { before: given } : given;
    return {
      parts: [
        ...(code.before ? [part('The server, as it starts', code.before, 'js')] : []),
        ...(code.onCall ? [part('A tool with readOnlyHint', code.onCall, 'js')] : []),
        ...showFiles(files),
      ],
      async findings() {
        const cwd = folder({ ...serverFiles(code), ...files });
        return (await gate({ cwd, command: ['node', 'server.mjs'], ...options })).findings;
      },
    };
  };
  return { note, failing: side(fails), passing: side(passes), needs: { ...needs('strace'), ...needsLinux } };
}
