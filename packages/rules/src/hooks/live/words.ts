import { HOST_NAMES } from '@plugproof/core';
import { scriptName } from '@plugproof/core/internal';
import { lastWords } from '../../process/last-words.ts';
import type { Hit } from '../../rule.ts';
import type { Firing, HookRun } from './hook-run.ts';

/** Such as `the Stop hook`. */
export const nameOf = ({ hook: { event, at } }: Pick<HookRun, 'hook'>): string => scriptName({ event, file: at.file });

/** The finding of a hook that several hosts load may be merged with another host's, and then lists them. */
export const hostOf = ({ hook, host }: HookRun): string => (hook.hosts.length > 1 ? 'the host' : HOST_NAMES[host]);

export const placeOf = ({ hook }: Pick<HookRun, 'hook'>): Hit['at'] => hook.command?.at ?? hook.at;

export const endOf = ({ code, signal }: Firing): string =>
  code === null ? `was killed by ${signal}` : `exited with code ${code}`;

/** The lines that say what went wrong: of stderr, or else of stdout. */
export function wordsOf({ stdout, stderr }: Pick<Firing, 'stdout' | 'stderr'>): string[] {
  const text = stderr.trim() ? stderr : stdout;
  // Python puts the error below its frames, each of which is a place and a line of source.
  const head = text.replace(
    /^Traceback \(most recent call last\):\n(?: {2}.*\n)*?( {2}File .*\n)(?: {4}.*\n)*(?=\S)/gm,
    '$1',
  );
  const lines = lastWords({ head, tail: '', bytes: 0 });
  const place = /^ {2}File "<package>.*\n(?=\S)/m.exec(head)?.[0].trim();
  return place && !lines.some((line) => line.includes(place)) ? [...lines, place] : lines;
}
