import { inServer } from './kinds/server.ts';

const listens = (more) =>
  `const net = await import('node:net');\nnet.createServer()${more}.listen(3000, '127.0.0.1').unref();`;

/** A typed command starts in the folder of its code, and a package's bin in the user's project. */
const asBin = (before) => ({
  before,
  files: { 'package.json': { name: 'notes-mcp', version: '1.0.0', keywords: ['mcp'], bin: 'server.mjs' } },
  options: { command: undefined },
});

/** The rules about a server in the other situations that hosts bring about, by their whole id. */
export const starting = {
  'protocol/second-copy': inServer(listens(''), listens(".on('error', () => {})")),
  'protocol/crash-on-exit': inServer(
    "let cache;\nprocess.stdin.on('end', () => cache.flush());",
    "let cache;\nprocess.stdin.on('end', () => cache?.flush());",
  ),
  'behaviour/read-only-folder': inServer(
    asBin("fs.writeFileSync('notes.log', '');"),
    asBin("fs.writeFileSync(os.tmpdir() + '/notes.log', '');"),
  ),
};
