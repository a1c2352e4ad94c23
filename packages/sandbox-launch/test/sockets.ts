import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { node } from './helpers.ts';

/** Serves sockets in a folder, under names that the kernel's own list does and does not show. Returns the names. */
export async function serveSockets(t, cwd) {
  const { args } = node(`process.umask(0);
    for (const path of [process.cwd() + '/absolute', 'relative', 'node_modules/a/deep', process.cwd() + '/old'])
      net.createServer((socket) => socket.destroy()).listen(path);
    fs.renameSync('old', 'renamed'); fs.linkSync('absolute', 'linked'); say(1);`);
  const server = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => server.kill());
  await once(server.stdout, 'data');
  return ['absolute', 'relative', 'node_modules/a/deep', 'renamed', 'linked'];
}

/** A command that prints those of the sockets that answer, and `own` if one that it serves in scratch does. */
export const reachable = (names, first = 'null') =>
  node(`(async () => {
    await ${first};
    const own = process.env.TMPDIR + '/own';
    net.createServer((socket) => socket.end()).listen(own);
    const answers = (path) => new Promise((done) => net.connect(path, () => done(path === own ? 'own' : path)).on('error', () => done([])));
    say((await Promise.all([...${JSON.stringify(names)}, own].map(answers))).flat());
    process.exit();
  })()`);
