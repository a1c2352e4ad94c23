import { isObject } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';

/** The levels of pino and bunyan, by their tens. */
const LEVELS = ['', 'trace', 'debug', 'info', 'warn', 'error', 'fatal'];
const ROUTINE = /^(?:level|severity|@?time(?:stamp)?|ts|pid|hostname|v|name|type|service|logger|stack)$/;
const MAX_DEPTH = 4;

/** A line of a JSON log as the plain lines that it stands for. Any other line is given back as it is. */
export function unwrapLog(line: string): string[] {
  const entry: unknown = /^\{.*"(?:level|severity)":/.test(line) ? attempt(() => JSON.parse(line)) : undefined;
  const level = isObject(entry) ? (entry.level ?? entry.severity) : undefined;
  const label = typeof level === 'number' ? LEVELS[Math.floor(level / 10)] : level;
  if (typeof label !== 'string') return [line];
  return textsIn(entry, '', MAX_DEPTH).flatMap((text) => `${label.slice(0, 20)}: ${text}`.split(/\r?\n/));
}

function textsIn(value: unknown, key: string, depth: number): string[] {
  if (typeof value === 'string') return [/^(?:msg|message|err|error)$/.test(key) ? value : `${key}: ${value}`];
  if (depth === 0) return [];
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item, key, depth - 1));
  return Object.entries(isObject(value) ? value : {}).flatMap(([name, item]) =>
    ROUTINE.test(name) ? [] : textsIn(item, name.slice(0, 40), depth - 1),
  );
}
