import { isObject } from '@plugproof/core';
import { part, showJson } from './show.ts';

// A message is `{ from, start, headers, body }`, where `start` is the first line of an HTTP request or response.
export const ask = (method, params, id) => ({ from: 'client', body: { id, method, params } });
export const send = (body) => ({ from: 'client', body });
export const say = (body) => ({ from: 'server', body });
export const result = (value) => say({ result: value });
export const error = (code, more) => say({ error: { code, ...more } });
export const request = (start, headers, body) => ({ from: 'client', start, headers, body });
export const response = (status, headers, body) => ({ from: 'server', start: String(status), headers, body });

/** Stands for a key that the message must not have. */
export const ABSENT = { toJSON: () => undefined };

function show({ from, start, headers = {}, body }) {
  const shownHeaders = Object.entries(headers).filter(([, value]) => value !== ABSENT);
  const lines = [
    start,
    ...shownHeaders.map(([name, value]) => `${name}: ${value}`),
    typeof body === 'object' ? showJson(JSON.parse(JSON.stringify(body)), '', 110) : body,
  ];
  return `${from === 'client' ? '→' : '←'} ${lines.filter(Boolean).join('\n').replaceAll('\n', '\n  ')}`;
}

/**
 * An example that quotes a conversation with the test server. `fails` must occur when the server commits `fault`, and
 * `passes` when it does not; both follow `opening`. The probe's test of each fault checks that.
 */
export function onWire(fault, opening, fails, passes, note) {
  const side = (ending) => {
    const messages = [opening, ending].flat();
    return {
      messages,
      parts: [{ ...part('Messages to (→) and from (←) the server, in part', ''), text: messages.map(show).join('\n') }],
    };
  };
  return { note, fault, failing: side(fails), passing: side(passes) };
}

/** A quote may leave out keys, items of a list, and any text that it writes as `…`. What it shows as empty is empty. */
function quotes(shown, real) {
  if (shown === undefined) return true;
  if (shown === ABSENT) return real === undefined;
  if (typeof shown === 'string' && typeof real === 'string') {
    const pieces = shown.split('…').map((piece) => piece.replace(/\W/g, '\\$&'));
    return new RegExp(`^${pieces.join('.*')}$`, 's').test(real);
  }
  if (Array.isArray(shown) && Array.isArray(real)) {
    let next = 0;
    for (const item of real) if (next < shown.length && quotes(shown[next], item)) next++;
    return next === shown.length && (shown.length > 0 || real.length === 0);
  }
  if (!isObject(shown) || !isObject(real)) return shown === real;
  const keys = Object.keys(shown);
  return keys.length > 0 ? keys.every((key) => quotes(shown[key], real[key])) : Object.keys(real).length === 0;
}

/** A response belongs to the request of its exchange, and a reply to the request with its id. */
function answers(message, asked) {
  if (!asked || message.from === 'client') return true;
  if (message.exchange) return message.exchange === asked.exchange;
  const { id, method } = message.body ?? {};
  return method !== undefined || id === undefined || String(id) === String(asked.body.id ?? null);
}

/** Whether the conversation holds the quoted messages, in their order. */
export function occursIn(conversation, [first, ...rest], asked) {
  if (!first) return true;
  return conversation.some(
    (message, index) =>
      quotes(first, message) &&
      answers(message, asked) &&
      occursIn(conversation.slice(index + 1), rest, message.from === 'client' ? message : asked),
  );
}
