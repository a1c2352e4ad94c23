import { inServer } from './kinds/server.ts';

const listens = (more) =>
  `const net = await import('node:net');\nnet.createServer()${more}.listen(3000, '127.0.0.1').unref();`;

/** The rules about a server in the other situations that hosts bring about, by their whole id. */
export const starting = {
  'protocol/second-copy': inServer(listens(''), listens(".on('error', () => {})")),
  'protocol/crash-on-exit': inServer(
    "let cache;\nprocess.stdin.on('end', () => cache.flush());",
    "let cache;\nprocess.stdin.on('end', () => cache?.flush());",
  ),
  'behaviour/read-only-folder': inServer(
    "fs.writeFileSync('notes.log', '');",
    "fs.writeFileSync(os.tmpdir() + '/notes.log', '');",
  ),
};
