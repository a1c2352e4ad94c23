import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readServeCommand } from '../src/serve-command.ts';

const read = (line: string | string[]) => {
  const [command = '', ...args] = typeof line === 'string' ? line.split(' ') : line;
  return readServeCommand(command, args);
};

test('each way of starting plugproof is read as serve', () => {
  for (const start of [
    'plugproof',
    '/usr/local/bin/plugproof',
    '/usr/bin/node /opt/lib/plugproof/dist/plugproof.cjs',
    '/usr/bin/node /opt/bin/plugproof',
    'C:\\node\\node.exe C:\\npm\\plugproof\\dist\\plugproof.cjs',
    './node_modules/.bin/plugproof',
    'node node_modules/plugproof/dist/plugproof.cjs',
    'npx plugproof',
    'npx -y plugproof@1.2.3',
    'npx --no-install plugproof',
    'npx -p plugproof@latest plugproof',
    'npm exec -- plugproof',
    'pnpm dlx plugproof',
    'pnpm exec plugproof',
    'bunx plugproof',
    'cmd /c plugproof',
    'cmd /c npx -y plugproof',
  ]) {
    assert.deepEqual(read(`${start} serve files`), { name: 'files' }, start);
    assert.deepEqual(read(`${start} serve --lock /a/b.lock files`), { name: 'files', lock: '/a/b.lock' }, start);
  }
  assert.deepEqual(read('plugproof serve files --audit a --lock=b --audit-payloads'), { name: 'files', lock: 'b' });
  assert.deepEqual(read(['sh', '-c', 'exec plugproof serve a --lock "/b c/d"']), { name: 'a', lock: '/b c/d' });
  assert.deepEqual(read(['cmd', '/c', 'plugproof serve a --lock C:\\b']), { name: 'a', lock: 'C:\\b' });
});

test('a look-alike is not serve', () => {
  for (const line of [
    'other serve files --lock a',
    'not-plugproof serve files',
    './plugproof serve files',
    'node <package>/plugproof.cjs serve files',
    'node plugproof serve files',
    'node other.js /a/plugproof.cjs serve files',
    'node -r x /a/plugproof.cjs serve files',
    'node --require=/a/plugproof.cjs serve files',
    'npx plugproof@npm:other serve files',
    'npx plugproof@../other serve files',
    'npx plugproof@other.tgz serve files',
    'npx @other/plugproof serve files',
    'npx -p other plugproof serve files',
    'npx -p plugproof -p other plugproof serve files',
    'npx -p plugproof other serve files',
    'npx --registry=http://127.0.0.1:1 plugproof serve files',
    'npx --node-options=--require=x plugproof serve files',
    'uvx plugproof serve files',
    'env NODE_OPTIONS=x plugproof serve files',
    'cmd /c plugproof serve files & other',
    'cmd /c npx plugproof serve files&other',
    'plugproof gate serve',
    'plugproof serve',
    'plugproof serve a b',
    'plugproof serve a --lock',
    'plugproof serve a --lock b --lock c',
    'plugproof serve a --sandbox none',
    ['sh', '-c', 'plugproof serve files; other'],
    ['sh', '-c', 'plugproof serve $(other)'],
    ['sh', '-c', 'plugproof serve a\nother'],
    ['sh', '-c', 'NODE_OPTIONS=x plugproof serve files'],
  ])
    assert.equal(read(line), undefined, String(line));
});
