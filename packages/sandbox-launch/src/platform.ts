import { text } from 'node:stream/consumers';
import { isEngine } from './containers/engine.ts';
import { launch } from './launch.ts';
import { readProc } from './linux/proc.ts';
import type { ChooseOptions } from './types.ts';

/** In the words of npm's `--os`, `--cpu` and `--libc`. */
export interface CommandPlatform {
  readonly os: string;
  readonly cpu: string;
  readonly libc?: 'glibc' | 'musl';
}

const CPUS = { 'x86-64': 'x64', x86_64: 'x64', aarch64: 'arm64', armhf: 'arm', riscv64: 'riscv64', s390x: 's390x' };

/** The name of a dynamic loader gives both the processor and the C library, and an image may have no `uname`. */
const LIST_LOADERS = 'for f in /lib/ld-* /lib64/ld-* /etc/alpine-release; do [ -e "$f" ] && echo "$f"; done';

export function platformOfLoaders(files: string): CommandPlatform {
  const cpu = Object.entries(CPUS).find(([name]) => files.includes(name))?.[1] ?? process.arch;
  // Debian can have musl's loader too, and Alpine glibc's.
  const musl = files.includes('ld-musl') && (files.includes('alpine') || !files.includes('ld-linux'));
  return { os: 'linux', cpu, libc: musl ? 'musl' : 'glibc' };
}

function ownPlatform(): CommandPlatform {
  const own = { os: process.platform, cpu: process.arch };
  if (own.os !== 'linux') return own;
  return { ...own, libc: readProc('/proc/self/maps')?.includes('/ld-musl-') ? 'musl' : 'glibc' };
}

/**
 * The platform that `launch` would run a command on, for installing native packages. It starts a sandbox only when that
 * may be a container of another platform, and then throws as `launch` does.
 */
export async function commandPlatform(options: ChooseOptions = {}): Promise<CommandPlatform> {
  const { backend = 'auto', image } = options;
  const own = ownPlatform();
  // Should `auto` fall back to a container here, the default image has glibc too.
  const isOwn = backend === 'auto' ? image === undefined && own.libc === 'glibc' : !isEngine(backend);
  if (isOwn) return own;
  const sandboxed = await launch({ ...options, command: '/bin/sh', args: ['-c', LIST_LOADERS], observe: false });
  const loaders = await text(sandboxed.stdout);
  await sandboxed.stop();
  return isEngine(sandboxed.receipt.backend) ? platformOfLoaders(loaders) : own;
}
