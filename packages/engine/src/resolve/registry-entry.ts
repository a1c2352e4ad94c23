import { resolve } from 'node:path';
import { isObject, LIMITS, PlugproofError, readBounded, reasonOf } from '@plugproof/core';
import { parseDocument, type RegistryServer, readRegistryServer } from '@plugproof/manifest-schema';
import { guardedFetch } from '@plugproof/runtime-probe';
import type { Context } from '../context.ts';

/** The entries in a `server.json`, or in a reply of the registry's API, which wraps one or lists several. */
export async function readRegistryEntries(source: string, context: Context): Promise<RegistryServer[]> {
  const { label, bytes } = /^[a-z][a-z0-9+.-]+:\/\//i.test(source)
    ? await download(source, context)
    : { label: source, bytes: readBounded(resolve(context.cwd, source), LIMITS.documentBytes, source) };
  const { value, error, text } = parseDocument(label, bytes);
  if (error) {
    const line = text.slice(0, error.at.offset).split('\n').length;
    throw new PlugproofError('malformed', `${label}:${line}: not valid JSON: ${error.message}`);
  }
  const listed: unknown[] = isObject(value) && Array.isArray(value.servers) ? value.servers : [value];
  const entries = listed.map((item) =>
    readRegistryServer(isObject(item) && isObject(item.server) ? item.server : item),
  );
  if (entries.length === 0 || entries.some(({ name }) => name === undefined))
    throw new PlugproofError('refused', `${label} is not a registry entry: it has no "name"`);
  return entries;
}

async function download(
  source: string,
  { audit, signal, progress }: Context,
): Promise<{ label: string; bytes: Uint8Array }> {
  const url = URL.canParse(source) ? new URL(source) : undefined;
  if (url?.protocol !== 'https:' || url.username || url.password)
    throw new PlugproofError('usage', 'a registry entry is read from a file, or from an https URL without credentials');
  // The query may hold a token.
  const label = url.origin + url.pathname;
  progress({ type: 'step', message: `fetching ${label}` });
  let status: number | undefined;
  let bytes: Uint8Array;
  try {
    ({ status, body: bytes } = await guardedFetch(url.href, {
      maxBytes: LIMITS.documentBytes,
      headers: { accept: 'application/json' },
      signal,
    }));
    if (status !== 200) throw new PlugproofError('unavailable', `${label}: the server answered ${status}`);
  } catch (error) {
    audit.record('fetch', { outcome: 'failed', url: label, status, reason: reasonOf(error) });
    throw error;
  }
  audit.record('fetch', { outcome: 'ok', url: label, status, bytes: bytes.length });
  return { label, bytes };
}
