import type { Tool } from '@plugproof/core';

/**
 * About how many tokens of context a tool costs: its name, description and input schema as compact JSON, which is what
 * hosts send to the model. The text is split as tokenizers split it. A word, or a part of a camel-case one, is a token,
 * and one more for each ten letters; so are three digits, three signs in a row, and a character outside Latin script.
 * Over the 96 tools of eight real servers that gave 9% more than the o200k tokenizer does, which is taken off.
 */
export function estimateTokens({ name, description, inputSchema }: Tool): number {
  const pieces = /[ _]?(?:[A-Z]?[a-z]{1,10}|[A-Z]{1,4})|\d{1,3}| ?[!-/:-@[-`{-~]{1,3}|\s+|[\u0080-\u07ff]{1,3}|./gs;
  return Math.round((JSON.stringify({ name, description, inputSchema }).match(pieces)?.length ?? 0) / 1.09);
}
