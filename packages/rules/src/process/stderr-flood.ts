import { defineRule } from '../rule.ts';

/** What a pipe holds on Linux. */
const PIPE_BYTES = 65_536;

export const stderrFlood = defineRule({
  id: 'protocol/stderr-flood',
  severity: 'warning',
  needs: ['server', 'probe', 'processes'],
  summary: 'The server writes more to stderr than a pipe holds',
  why: "Under a host that does not read stderr, the server blocks for good once the pipe is full: at 64 KiB on Linux, and sooner on Windows. What it logs about the probe's odd requests, and about calls that fail on made-up arguments, is not counted.",
  fix: 'Log less by default, or log to a file.',
  *check({ server, probe, processes }) {
    // The probe's own count leaves out what its odd requests provoked.
    const bytes = probe.stderrBytes ?? Math.max(0, ...processes.map(({ stderr }) => stderr.bytes));
    const size = bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KiB` : `${Math.round(bytes / 2 ** 20)} MiB`;
    if (bytes > PIPE_BYTES) yield { at: server.at, message: `the server wrote ${size} to stderr in one short session` };
  },
});
