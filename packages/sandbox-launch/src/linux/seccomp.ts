import { type ArgumentTest, compile, type FilterRule } from './bpf.ts';
import type { Syscall } from './syscalls.ts';

const [CLONE_NEWUSER, AF_VSOCK, F_SETFL, NEW_LISTENER] = [0x10000000, 40, 4, 8];
const [O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_NOATIME] = [0o1, 0o2, 0o100, 0o1000, 0o1000000];
const [FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR] = [0x40086602, 0x401c5820];

const all = (result: FilterRule[1], ...calls: Syscall[]) => calls.map((call): FilterRule => [call, result]);

const BOUNDARY: readonly FilterRule[] = [
  // io_uring does I/O that no tracer sees, and the flags of clone3 cannot be filtered. Callers fall back on ENOSYS.
  ...all('ENOSYS', 'io_uring_setup', 'io_uring_enter', 'io_uring_register', 'clone3'),
  ...all('EPERM', 'ptrace', 'process_vm_writev', 'perf_event_open', 'bpf', 'userfaultfd'),
  ...all('EPERM', 'add_key', 'request_key', 'keyctl'),
  ['clone', 'EPERM', [0, 'hasAny', CLONE_NEWUSER]],
  ['unshare', 'EPERM', [0, 'hasAny', CLONE_NEWUSER]],
  // A network namespace does not confine sockets to a virtual machine's host.
  ['socket', 'EAFNOSUPPORT', [0, 'is', AF_VSOCK]],
  // A filter's listener outranks a tracer, and can let a call go ahead unseen.
  ['seccomp', 'EPERM', [1, 'hasAny', NEW_LISTENER]],
  // Each of these would let a decoy be read with its access time unmoved.
  ['fcntl', 'EPERM', [1, 'is', F_SETFL], [2, 'hasAny', O_NOATIME]],
  ['ioctl', 'ENOTTY', [1, 'is', FS_IOC_SETFLAGS]],
  ['ioctl', 'ENOTTY', [1, 'is', FS_IOC_FSSETXATTR]],
  ['file_setattr', 'ENOSYS'],
];

/** Nearly every open loads a module. A decoy's access time tells of a plain read, so the tracer is spared those. */
const NOT_A_PLAIN_READ = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_NOATIME;
const TRACE_ONLY_IF: Partial<Record<Syscall, ArgumentTest[]>> = {
  open: [[1, 'hasAny', NOT_A_PLAIN_READ]],
  openat: [[2, 'hasAny', NOT_A_PLAIN_READ]],
  // Writes are traced only to see a disk fill up. Those under 256 bytes are mostly wake-ups and log lines.
  write: [[2, 'hasAny', 0xffffff00]],
};

/** The program for `bwrap --seccomp`. It stops the process for its tracer at the calls in `traced`. */
export const seccompFilter = (traced: readonly Syscall[]): Buffer =>
  compile([...BOUNDARY, ...traced.map((call): FilterRule => [call, 'trace', ...(TRACE_ONLY_IF[call] ?? [])])]);
