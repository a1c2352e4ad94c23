import { type JsonObject, toPointer, valueAt } from '@plugproof/core';
import type { HeaderAnnotations } from '../schema/header-annotations.ts';
import { asText } from '../values.ts';
import type { Headers } from './transport.ts';

export const ACCEPT_BOTH = 'application/json, text/event-stream';
export const EVENT_STREAM = 'text/event-stream';
export const POST_HEADERS = { 'content-type': 'application/json', accept: ACCEPT_BOTH };

/** What a POST of the stateless revision repeats from its body (2026-07-28, "Request Metadata"). */
export function statelessHeaders(version: string, method: string | undefined, params?: JsonObject): Headers {
  // The extension for tasks puts a task's id there, so that a gateway can find the server that has it.
  const name = params?.[method === 'resources/read' ? 'uri' : method?.startsWith('tasks/') ? 'taskId' : 'name'];
  return {
    'mcp-protocol-version': version,
    'mcp-method': method,
    'mcp-name': name === undefined ? undefined : headerValue(asText(name)),
  };
}

export function argumentHeaders({ paths }: HeaderAnnotations, args: unknown): Headers {
  const headers = [...paths].map(([name, path]) => {
    const value = valueAt(args, toPointer(...path));
    return [`mcp-param-${name}`, value === undefined || value === null ? undefined : headerValue(asText(value))];
  });
  return Object.fromEntries(headers);
}

/** Text that cannot go in a header as it is goes as base64 (2026-07-28, "Value Encoding"). */
const headerValue = (text: string): string =>
  /[^\x20-\x7e]|^ | $|^=\?base64\?/.test(text) ? `=?base64?${Buffer.from(text).toString('base64')}?=` : text;
