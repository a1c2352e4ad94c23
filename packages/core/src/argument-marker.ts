import { digestOf } from './digest.ts';

/** The word that a made-up argument holds. It is the same on every run, since a server may quote it in a report. */
export function argumentMarker(name: string): string {
  const letters = [...digestOf(name).slice(-4)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 16)));
  return `examplez${letters.join('')}`;
}

/** Whether a path, a host or a command is one that plugproof itself gave to a tool. */
export const hasArgumentMarker = (text: string): boolean => /examplez[a-p]{4}/i.test(text);
