// What the hosts' readers of hook output have in common.
import { isObject, type JsonObject } from '@plugproof/core';
import type { HookReading } from './hook-contract.ts';

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const textIn = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined;

export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** For each key, its type or its only values. */
export type OutputShape = Readonly<Record<string, 'string' | 'boolean' | 'object' | readonly string[]>>;

/** The first key whose value does not fit, in words. `nullable`: null stands for a key that is left out. */
export function misfit(output: JsonObject, shape: OutputShape, { nullable = false } = {}): string | undefined {
  for (const [key, wanted] of Object.entries(shape)) {
    const value = output[key];
    if (value === undefined || (nullable && value === null)) continue;
    if (typeof wanted !== 'string') {
      if (!wanted.some((each) => each === value))
        return `"${key}" must be ${wanted.map((each) => `"${each}"`).join(' or ')}`;
    } else if (wanted === 'object' ? !isObject(value) : typeof value !== wanted) {
      return `"${key}" must be ${wanted === 'object' ? 'an' : 'a'} ${wanted}`;
    }
  }
  return undefined;
}

const REFUSAL = /"(?:permissionDecision|decision|behavior|permission)"\s*:\s*"(?:deny|block)"/;

/** Whether the text holds a refusal in any host's spelling, even one that is misplaced or not valid JSON. */
export const spellsRefusal = (stdout: string): boolean => REFUSAL.test(stdout);

/** For output that is not one JSON object, though it was meant to be. */
export function strayJson(stdout: string): Pick<HookReading, 'ignored'> {
  if (!/^\s{0,8}\{\s*"(?:hookSpecificOutput|decision|continue|systemMessage)"\s*:/m.test(stdout)) return {};
  return { ignored: stdout.trimStart().startsWith('{') ? 'it is not valid JSON' : 'other text comes before the JSON' };
}

/** The event's own name must be in `hookSpecificOutput`. */
export function wrongEventName(event: string, { hookEventName }: JsonObject): string | undefined {
  if (hookEventName === event) return undefined;
  return hookEventName === undefined
    ? `hookSpecificOutput lacks "hookEventName": "${event}"`
    : `"hookEventName" must be "${event}"`;
}
