import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Staged } from '@plugproof/artifact';
import type { InstallScript } from '@plugproof/artifact/internal';
import { mapStrings, PlugproofError } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { type Permit, permitInstallScript } from '@plugproof/policy/internal';
import { DEFAULT_LIMITS, type Limits, type Sandboxed } from '@plugproof/sandbox-launch';
import type { RunContext } from '../../run/context.ts';
import { Processes } from '../../run/processes.ts';
import { endingOf } from './ending.ts';
import type { ScriptRun } from './types.ts';

/** An installed tree, and the permit of the workload that it was installed for. */
interface Tree {
  readonly staged: Staged;
  readonly permit: Permit;
  readonly context: RunContext;
  /** The version of Node that `context` finds. */
  readonly node: string;
}

const GIB = 2 ** 30;
const MINUTE = 60_000;
/** What a compiler needs. The configuration can raise these. */
const LEAST_LIMITS = { memoryBytes: 4 * GIB, scratchBytes: GIB, processes: 512 };
const MAX_TREE_GROWTH = 4 * GIB;
const KEPT_OUTPUT = 16 * 1024;

/** Runs one script to its end. `earlier` is those before it. Throws `unavailable` if it cannot be started. */
export async function runScript(script: InstallScript, earlier: readonly ScriptRun[], tree: Tree): Promise<ScriptRun> {
  const { staged, permit, context } = tree;
  const name = `${script.package} ${script.event}`;
  const processes = processesFor(name, script.command, tree);
  context.progress({
    type: 'step',
    target: permit.workload.target,
    message: `running the ${script.event} script of ${script.package}`,
  });
  const minutes = script.mayCompile ? 20 : 3;
  let stdout = '';
  let grewTooMuch = false;
  try {
    const process = await processes.spawn({
      withScratch: script.commandIn,
      writableInstall: true,
      limits: compilerLimits(permit.workload.sandbox.limits),
      timeoutMs: minutes * MINUTE,
    });
    process.stdin.end();
    process.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout = (stdout + text).slice(-KEPT_OUTPUT);
    });
    grewTooMuch = await outgrowsDisk(process, staged);
  } finally {
    await processes.stop();
  }
  context.signal?.throwIfAborted();
  const [ended] = await processes.stop();
  if (!ended) throw new Error(`no process of ${name} was started`);
  // The folder above the tree is not mounted, but scripts look into it.
  const project = dirname(staged.mounts[0] ?? staged.root);
  const seen = mapStrings({ exit: ended, stdout: processes.forReport(stdout) }, (text) =>
    text.replaceAll(project, '<install>/..'),
  );
  const stopped = grewTooMuch
    ? `it was stopped after writing ${MAX_TREE_GROWTH / GIB} GiB`
    : ended.endedBy === 'timeout' && `it was stopped after ${minutes} minutes`;
  const ending = stopped
    ? ({ kind: 'unfinished', reason: stopped, cutShort: true } as const)
    : endingOf(script, seen, { earlier, node: tree.node });
  return { script, exit: seen.exit, ending };
}

/** Once a script has run, any path in the tree may be a link that leads out of it. So our own changes are confined too. */
export async function changeTree(shellText: string, tree: Tree): Promise<void> {
  const processes = processesFor('install', shellText, tree);
  try {
    const process = await processes.spawn({
      writableInstall: true,
      withScratch: () => ({ args: ['-c', ':'], setUp: shellText }),
    });
    await process.exited;
  } finally {
    await processes.stop();
  }
}

function processesFor(name: string, shellText: string, { staged, permit, context }: Tree): Processes {
  const [program, args, cwd] = [['/bin/sh'], [['-c'], [shellText]], [{ folder: 'project' } as const]];
  const scriptPermit = permitInstallScript(permit, {
    id: JSON.stringify(['install-script', permit.workload.id, name]),
    name,
    launch: { kind: 'stdio', command: program, args, env: {}, cwd },
    command: { program: { word: program }, args, cwd },
  });
  if (!scriptPermit) {
    const reason = permit.scriptsOff
      ? 'the approval is older than the running of install scripts; renew it with plugproof plan'
      : 'install scripts run only in a verified sandbox';
    throw new PlugproofError('unavailable', reason);
  }
  const installed = { status: 'installed', parts: [staged], own: [staged], program } as const;
  return new Processes({ permit: scriptPermit, installed }, context);
}

function compilerLimits(configured: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS, ...configured };
  const atLeast = (name: keyof typeof LEAST_LIMITS) => Math.max(limits[name], LEAST_LIMITS[name]);
  return {
    ...limits,
    memoryBytes: atLeast('memoryBytes'),
    scratchBytes: atLeast('scratchBytes'),
    processes: atLeast('processes'),
  };
}

/** Waits for the end of the process, or until it has filled too much of the disk: nothing caps a writable mount. */
function outgrowsDisk(process: Sandboxed, { mounts: [folder = ''] }: Staged): Promise<boolean> {
  const free = () => {
    const disk = attempt(() => statfsSync(folder));
    return disk ? disk.bavail * disk.bsize : Number.NaN;
  };
  const before = free();
  return new Promise((resolve) => {
    const timer = setInterval(() => before - free() > MAX_TREE_GROWTH && resolve(true), 500);
    void process.exited.then(() => {
      clearInterval(timer);
      resolve(false);
    });
  });
}
