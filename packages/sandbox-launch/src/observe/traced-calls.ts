import type { Syscall } from '../linux/syscalls.ts';

const calls = (...names: Syscall[]) => names;

export const OPENS = calls('open', 'openat', 'openat2', 'creat');
export const REMOVALS = calls('unlink', 'unlinkat');
export const RENAMES = calls('rename', 'renameat', 'renameat2');
export const SYMLINKS = calls('symlink', 'symlinkat');
export const FOLDERS = calls('mkdir', 'mkdirat');
const CREATIONS = calls(...SYMLINKS, ...FOLDERS, 'link', 'linkat', 'truncate', 'mknod', 'mknodat');
export const FILES = [...OPENS, ...REMOVALS, ...RENAMES, ...CREATIONS];
export const MODES = calls('chmod', 'fchmod', 'fchmodat');
export const TIMES = calls('utime', 'utimes', 'futimesat', 'utimensat');
export const STARTS = calls('execve', 'execveat');
export const FORKS = calls('clone', 'clone3', 'fork', 'vfork');
export const SOCKETS = calls('connect', 'bind', 'getsockname', 'sendto', 'sendmsg', 'sendmmsg');

/** Only their results are read: a folder can fill up and be emptied again between two samples. */
export const DATA_WRITES = calls(
  ...calls('write', 'writev', 'pwrite64', 'pwritev', 'pwritev2'),
  ...calls('fallocate', 'sendfile', 'splice', 'copy_file_range'),
);

/** strace stops a new thread at every call until it has made a traced one. This is the first that each makes. */
const FIRST_CALL = 'set_robust_list';

export const TRACED_CALLS = [FILES, MODES, TIMES, STARTS, FORKS, SOCKETS, DATA_WRITES]
  .flat()
  .concat(FIRST_CALL, 'chdir', 'kill', 'io_uring_setup');
