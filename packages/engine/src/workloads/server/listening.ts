import { readFileSync } from 'node:fs';
import type { Sandboxed } from '@plugproof/sandbox-launch';

const POLL_MS = 500;

/** A stdio server may open a port of its own just before it answers. */
const POLLS_TO_BE_SURE = 4;

/** The ports of a process that listens instead of answering on stdio. Empty if `signal` ends the wait first. */
export async function awaitListening(process: () => Sandboxed | undefined, signal: AbortSignal): Promise<number[]> {
  if (signal.aborted) return [];
  return new Promise((resolve) => {
    let polls = 0;
    const end = (ports: number[]) => {
      clearInterval(timer);
      resolve(ports);
    };
    const timer = setInterval(() => {
      const ports = listeningPorts(process());
      polls = ports.length > 0 ? polls + 1 : 0;
      if (polls === POLLS_TO_BE_SURE) end(ports);
    }, POLL_MS);
    signal.addEventListener('abort', () => end([]));
  });
}

/** Only in an empty network of its own is every listening socket the server's. */
function listeningPorts(process: Sandboxed | undefined): number[] {
  if (process?.pid === undefined || process.receipt.network !== 'none') return [];
  const rows = ['tcp', 'tcp6'].map((table) => {
    try {
      return readFileSync(`/proc/${process.pid}/net/${table}`, 'latin1');
    } catch {
      return '';
    }
  });
  const ports = Array.from(rows.join('\n').matchAll(/^\s*\d+: \w+:(\w{4}) \S+ 0A /gm), ([, hex = '']) =>
    Number.parseInt(hex, 16),
  );
  return [...new Set(ports)].sort((a, b) => a - b);
}
