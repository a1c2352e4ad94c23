const ABIS: Partial<Record<string, { audit: number; clone: number; unshare: number; denied: number[] }>> = {
  // ptrace, add_key, request_key, keyctl, perf_event_open, process_vm_writev, bpf, userfaultfd
  x64: { audit: 0xc000003e, clone: 56, unshare: 272, denied: [101, 248, 249, 250, 298, 311, 321, 323] },
  arm64: { audit: 0xc00000b7, clone: 220, unshare: 97, denied: [117, 217, 218, 219, 241, 271, 280, 282] },
};

/** io_uring does I/O that no tracer sees, and the flags of clone3 cannot be filtered. Callers fall back on ENOSYS. */
const ABSENT = [425, 426, 427, 435];

const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [ALLOW, EPERM, ENOSYS, EAFNOSUPPORT] = [0x7fff0000, 0x50001, 0x50026, 0x50061];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [X32_CALLS, CLONE_NEWUSER, AF_VSOCK] = [0x40000000, 0x10000000, 40];

type Instruction = [code: number, operand: number, skipIfTrue?: number, skipIfFalse?: number];

/** A classic BPF program for `bwrap --seccomp`, or undefined on an architecture whose numbers we lack. */
export function seccompFilter(): Buffer | undefined {
  const abi = ABIS[process.arch];
  if (!abi) return undefined;
  const answer = (test: number, operand: number, result: number): Instruction[] => [
    [test, operand, 0, 1],
    [RETURN, result],
  ];
  const byArgument = (call: number, test: number, operand: number, result: number): Instruction[] => [
    [IF_EQUAL, call, 0, 4],
    [LOAD, FIRST_ARGUMENT],
    ...answer(test, operand, result),
    [RETURN, ALLOW],
  ];
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, abi.audit, 1, 0],
    [RETURN, ENOSYS],
    [LOAD, NUMBER],
    ...answer(IF_AT_LEAST, X32_CALLS, ENOSYS),
    ...ABSENT.flatMap((call) => answer(IF_EQUAL, call, ENOSYS)),
    ...abi.denied.flatMap((call) => answer(IF_EQUAL, call, EPERM)),
    ...[abi.clone, abi.unshare].flatMap((call) => byArgument(call, IF_ANY_BIT, CLONE_NEWUSER, EPERM)),
    // A network namespace does not confine sockets to a virtual machine's host.
    ...byArgument(process.arch === 'x64' ? 41 : 198, IF_EQUAL, AF_VSOCK, EAFNOSUPPORT),
    [RETURN, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, operand, skipIfTrue = 0, skipIfFalse = 0], index) => {
    bytes.set([code, 0, skipIfTrue, skipIfFalse], index * 8);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
