import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { SYSCALLS } from '../src/linux/syscalls.ts';
import { needsOnLinux, run } from './helpers.ts';

const HEADERS = {
  'x86-64': '/usr/include/x86_64-linux-gnu/asm/unistd_64.h',
  arm64: '/usr/include/asm-generic/unistd.h',
};

for (const [column, [architecture, header]] of Object.entries(HEADERS).entries()) {
  const skip =
    !existsSync(header) && !process.env.PLUGPROOF_REQUIRE_PROGRAMS && `${header} is missing (linux-libc-dev)`;
  test(`the call numbers for ${architecture} are the kernel's`, { skip }, () => {
    const defined = readFileSync(header, 'utf8').matchAll(/^#define __NR(?:3264)?_(\w+)\s+(\d+)$/gm);
    const kernel = new Map([...defined].map(([, name, number]) => [name, Number(number)]));
    const newest = Math.max(...kernel.values());
    for (const [name, numbers] of Object.entries(SYSCALLS)) {
      if (!(numbers[column] > newest)) assert.equal(numbers[column], kernel.get(name), name);
    }
  });
}

test(
  'the filter refuses a call by its arguments, and lets the others of its kind be',
  needsOnLinux('bwrap', 'python3'),
  async () => {
    const source = `import ctypes, errno, fcntl, json, os, socket
libc = ctypes.CDLL(None, use_errno=True)
def seccomp(flags):
  libc.syscall(${SYSCALLS.seccomp[process.arch === 'x64' ? 0 : 1]}, 1, flags, None)
  raise OSError(ctypes.get_errno(), '')
def tried(call, *args):
  try: call(*args)
  except OSError as error: return errno.errorcode[error.errno]
fd = os.open('file', os.O_CREAT)
print(json.dumps([
  tried(seccomp, 8), tried(seccomp, 0),
  tried(socket.socket, 40), tried(socket.socket, socket.AF_INET),
  tried(fcntl.fcntl, fd, fcntl.F_SETFL, os.O_NOATIME), tried(fcntl.fcntl, fd, fcntl.F_SETFL, os.O_NONBLOCK),
  tried(fcntl.fcntl, fd, fcntl.F_SETFD, os.O_NOATIME)]))`;
    const result = await run({ backend: 'bubblewrap', command: 'python3', args: ['-c', source] });
    assert.deepEqual(result.json(), ['EPERM', 'EFAULT', 'EAFNOSUPPORT', null, 'EPERM', null, null]);
  },
);
