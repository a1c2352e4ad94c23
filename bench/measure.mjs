import { spawnSync } from 'node:child_process';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export function once({ name, argv, cwd, env, expect, exits = [0], before }, wrapper = []) {
  before?.();
  const [command, ...args] = [...wrapper, ...argv];
  const began = process.hrtime.bigint();
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 30 });
  const ms = Number(process.hrtime.bigint() - began) / 1e6;
  // A command that fails early would look fast.
  if (!exits.includes(status) || (expect && !expect.test(stdout)))
    throw new Error(`${name} exited with ${status}:\n${stdout.slice(-2000)}${stderr}`);
  return { ms, stderr };
}

/**
 * Runs the contenders in turn, after a round that warms the file cache. Peak memory comes from a run of its own. A
 * contender's `before` is not timed.
 */
export function compare(contenders, rounds) {
  const peaks = contenders.map((contender) =>
    Number(once(contender, ['/usr/bin/time', '-f', '\n%M']).stderr.trim().split('\n').at(-1)),
  );
  const times = contenders.map(() => []);
  for (let round = 0; round < (Number(process.env.BENCH_ROUNDS) || rounds); round++) {
    for (const [index, contender] of contenders.entries()) times[index].push(once(contender).ms);
  }
  return contenders.map(({ name }, index) => ({ name, ms: median(times[index]), mb: (peaks[index] * 1024) / 1e6 }));
}
