import { SYSCALLS, type Syscall } from './syscalls.ts';

/** `column` is the architecture's place in `SYSCALLS`. */
const ABIS: Partial<Record<string, { audit: number; column: number }>> = {
  x64: { audit: 0xc000003e, column: 0 },
  arm64: { audit: 0xc00000b7, column: 1 },
};

const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [NUMBER, ARCHITECTURE, ARGUMENTS] = [0, 4, 16];
const X32_CALLS = 0x40000000;

const RESULTS = {
  allow: 0x7fff0000,
  /** With no tracer, the call fails with ENOSYS. */
  trace: 0x7ff00000,
  EPERM: 0x50001,
  ENOTTY: 0x50019,
  ENOSYS: 0x50026,
  EAFNOSUPPORT: 0x50061,
};

/** A test of an argument's low 32 bits. */
export type ArgumentTest = readonly [argument: number, test: 'is' | 'hasAny', value: number];

export type FilterRule = readonly [call: Syscall, result: keyof typeof RESULTS, ...conditions: ArgumentTest[]];

export const canFilter = (): boolean => ABIS[process.arch] !== undefined;

/** A classic BPF program in which the first rule that matches decides, and what none matches is allowed. */
export function compile(rules: readonly FilterRule[]): Buffer {
  const { audit = 0, column = 0 } = ABIS[process.arch] ?? {};
  const words: number[] = [];
  const add = (code: number, operand: number, skipIfTrue = 0, skipIfFalse = 0) =>
    words.push(code | (skipIfTrue << 16) | (skipIfFalse << 24), operand);
  add(LOAD, ARCHITECTURE);
  add(IF_EQUAL, audit, 0, 2);
  add(LOAD, NUMBER);
  add(IF_AT_LEAST, X32_CALLS, 0, 1);
  add(RETURN, RESULTS.ENOSYS);
  for (const [call, result, ...conditions] of rules) {
    const number = SYSCALLS[call][column];
    if (number === undefined) continue;
    const { length } = conditions;
    add(IF_EQUAL, number, 0, length === 0 ? 1 : length * 2 + 2);
    conditions.forEach(([argument, test, value], index) => {
      add(LOAD, ARGUMENTS + argument * 8);
      add(test === 'is' ? IF_EQUAL : IF_ANY_BIT, value, 0, (length - index) * 2 - 1);
    });
    add(RETURN, RESULTS[result]);
    if (length > 0) add(LOAD, NUMBER);
  }
  add(RETURN, RESULTS.allow);
  return Buffer.from(new Uint32Array(words).buffer);
}
