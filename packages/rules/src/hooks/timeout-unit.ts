import type { Hook } from '@plugproof/manifest-schema';
import { executedHooks, HOOK_VOCABULARY } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';

export const timeoutUnit = defineRule({
  id: 'hooks/timeout-unit',
  severity: 'warning',
  summary: "A hook's time-out is in the wrong unit",
  why: 'Claude Code and Codex count seconds, so 5000 lets a stuck hook hold the session for over an hour. Gemini CLI counts milliseconds, so 10 stops the hook before it has started.',
  fix: 'Give seconds to Claude Code and Codex, and milliseconds to Gemini CLI.',
  needs: ['target'],
  check: ({ target }) => foldAlike(executedHooks(target).flatMap(judge)),
});

function judge({ handler, hosts, at: place }: Hook): Hit[] {
  const timeout = handler?.timeout;
  if (typeof timeout !== 'number' || timeout <= 0) return [];
  const at = place.pointer === undefined ? place : { ...place, pointer: `${place.pointer}/timeout` };
  const counting = (unit: string) => hosts.filter((host) => HOOK_VOCABULARY[host]?.timeoutUnit === unit);
  const [seconds, milliseconds] = [counting('seconds'), counting('milliseconds')];
  // In a file that both kinds of host read, a large number is the only one that works in all.
  if (milliseconds.length > 0) {
    if (timeout > 300) return [];
    const message = `"timeout" is in milliseconds, so the hook is stopped after ${timeout} ms`;
    // A shell and an interpreter do not start in less.
    const severity = timeout < 100 ? 'error' : 'warning';
    return [{ message, at, hosts: milliseconds, severity, fix: `Write ${timeout * 1000}.` }];
  }
  // Whoever means half an hour or a day writes 1800 or 86400.
  if (seconds.length === 0 || timeout < 1000 || timeout % 500 !== 0) return [];
  const span = timeout < 7200 ? `${Math.round(timeout / 60)} minutes` : `${Math.round(timeout / 3600)} hours`;
  const message = `"timeout" is in seconds, so ${timeout} is about ${span}`;
  return [{ message, at, hosts: seconds, fix: `Write ${Math.ceil(timeout / 1000)}.` }];
}
