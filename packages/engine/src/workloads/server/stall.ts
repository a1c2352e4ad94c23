import { readFileSync } from 'node:fs';
import {
  isBug,
  isLoadError,
  isPrompt,
  isUsage,
  lacksNetwork,
  plainLines,
  stderrText,
  wantedVariables,
  wantsSetup,
} from '@plugproof/rules/internal';
import type { Sandboxed } from '@plugproof/sandbox-launch';
import type { RunContext } from '../../run/context.ts';
import type { Probing } from './probe.ts';
import { activityOf } from './stuck.ts';

/** A server that is running, and shows no sign of answering on stdio. It may yet do so. */
export interface Stall {
  readonly kind: 'listens' | 'asked' | 'silent';
  readonly ports: readonly number[];
  readonly lines: readonly string[];
}

const POLL_MS = 500;

/** A stdio server may open a port, or warn of a missing key, just before it answers. */
const POLLS_TO_BE_SURE = 4;

/** Longer than a server takes to load on a busy machine. */
const SILENCE_MS = 15_000;

/** It waits for a person, or it has crashed or missed its back end, and something keeps its process alive. */
const isDeadEnd = (line: string) => isPrompt(line) || isBug(line) || isLoadError(line) || lacksNetwork(line);

/** Resolves if the server stalls, and otherwise never. One that goes on idling at a dead end is given up. */
export function watchForStall(probing: Probing, { launch: { timeoutMs }, traffic }: RunContext): Promise<Stall> {
  return new Promise((resolve) => {
    let [polls, steady, last] = [0, 0, ''];
    const timer = setInterval(() => {
      const process = probing.processes.first;
      if (probing.answered) return clearInterval(timer);
      if (!process) return;
      const ports = listeningPorts(process).filter((port) => !traffic.loopback.some((ours) => ours.port === port));
      const text = `${probing.printed}\n${stderrText(process.stderr())}`;
      // A server that is still loading uses the processor, however busy the machine is.
      const activity = process.pid === undefined ? undefined : activityOf(process.pid);
      // In tenths of a second, so that an idle server's timers hardly move it.
      const state = [ports, text.length, Math.floor((activity?.ticks ?? 0) / 10)].join();
      [polls, steady, last] = [polls + 1, state === last ? steady + 1 : 1, state];
      const isOverdue = polls * POLL_MS >= Math.min(SILENCE_MS, timeoutMs / 2);
      if (steady < POLLS_TO_BE_SURE && !(isOverdue && ports.length > 0)) return;
      const lines = plainLines(text);
      const asks = lines.some((line) => wantsSetup(line) || isUsage(line)) || wantedVariables(lines).length > 0;
      const kind = lines.some(isPrompt) ? 'asked' : ports.length > 0 ? 'listens' : asks ? 'asked' : 'silent';
      if (kind !== 'silent' || isOverdue) resolve({ kind, ports, lines });
      // What a server says of the stand-in's refusal has no usual wording.
      const isStuck = lines.some(isDeadEnd) || (lines.length > 0 && probing.processes.wasRefused);
      if (isOverdue && steady * POLL_MS >= SILENCE_MS && isStuck) probing.giveUp();
    }, POLL_MS);
    const end = () => clearInterval(timer);
    probing.result.then(end, end);
  });
}

function readProc({ pid }: Sandboxed, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** A listening socket in `/proc/net/tcp`, unless it is at 11.77.x.x or 127.77.x.x, where the stand-in answers for outside hosts. */
const LISTENING = /^\s*\d+: (?!\w{4}4D(?:0B|7F):)\w+:(\w{4}) \S+ 0A /gm;

/** Only in an empty network of its own is every listening socket the server's. */
export function listeningPorts(process: Sandboxed | undefined): number[] {
  if (process?.pid === undefined || process.receipt.network !== 'none') return [];
  const rows = ['tcp', 'tcp6'].map((table) => readProc(process, `net/${table}`));
  const ports = Array.from(rows.join('\n').matchAll(LISTENING), ([, hex = '']) => Number.parseInt(hex, 16));
  return [...new Set(ports)].sort((a, b) => a - b);
}
