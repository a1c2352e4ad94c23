import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { launch } from '../dist/index.js';

// Started in an empty network of its own. There it can own addresses that are not loopback ones, and serve on them.
const { addresses, ports, ...options } = JSON.parse(process.env.LAUNCH_OPTIONS);
execFileSync('ip', ['link', 'set', 'lo', 'up']);
for (const address of addresses) execFileSync('ip', ['address', 'add', address, 'dev', 'lo']);
for (const port of ports)
  await once(
    createServer((socket) => socket.end('outside'))
      .listen(port)
      .unref(),
    'listening',
  );

const blocked = [];
const sandboxed = await launch({
  ...options,
  onBlocked({ host, port }) {
    if (blocked.push(`${host} ${port}`) === addresses.length) sandboxed.stdin.end();
  },
});
console.log(JSON.stringify([JSON.parse(await text(sandboxed.stdout)), blocked.sort()]));
await sandboxed.stop();
