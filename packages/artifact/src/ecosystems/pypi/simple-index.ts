// uv has no command that only downloads, and none that looks at a source archive without building it.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isObject, LIMITS, PlugproofError, readBounded, reasonOf, sha256 } from '@plugproof/core';
import { attempt, normalName } from '@plugproof/core/internal';
import { throwIfAborted, writing } from '../../scratch.ts';
import { tooLarge } from '../../sources/archive/entries.ts';
import { openStore } from '../../store/store.ts';
import type { ArtifactContext } from '../../types.ts';
import { get, loginIn } from './http.ts';
import { netrcLogin, userSettings } from './user-settings.ts';
import { runUv } from './uv.ts';
import { newestOf } from './versions.ts';

export interface IndexFile {
  readonly url: URL;
  readonly sha256?: string;
}

/** Where the user's uv looks when no setting names an index. It tells without contacting that. */
export async function builtInIndex(context: ArtifactContext): Promise<string> {
  const args = ['pip', 'compile', 'nothing.txt', '--offline', '--system', '--no-header', '--emit-index-url'];
  const { stdout, stderr } = await runUv(args, context, { 'nothing.txt': '' });
  const index = /^--index-url (\S+)/m.exec(stdout)?.[1];
  if (index) return index;
  throw new PlugproofError('unavailable', `uv did not name its index: ${stderr.split('\n')[0]}`);
}

/** The user's indexes in the order in which uv asks them, each with its credentials. */
async function indexesOf(context: ArtifactContext): Promise<URL[]> {
  const { config, env } = userSettings(context.env, context.cwd);
  const listed = [config.index]
    .flat()
    .filter(isObject)
    .filter(({ explicit }) => !explicit);
  const named = (isDefault: boolean) =>
    listed
      .filter((each) => Boolean(each.default) === isDefault)
      .map(({ name, url }) => (name ? `${name}=${url}` : url));
  if (config['no-index']) return [];
  const main =
    env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? named(true)[0] ?? config['index-url'] ?? (await builtInIndex(context));
  const all = [env.UV_INDEX, env.UV_EXTRA_INDEX_URL, named(false), config['extra-index-url'], main].flat();
  const entries = all.flatMap((text) => (typeof text === 'string' && text.match(/\S+/g)) || []);
  return entries.map((entry) => {
    const [, name = '', address = ''] = /^(?:([\w.-]+)=)?(.*?)\/*$/.exec(entry) ?? [];
    const url = URL.canParse(address) ? new URL(`${address}/`) : pathToFileURL(`${address}/`);
    const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
    url.username ||= encodeURIComponent(env[`${prefix}_USERNAME`] ?? '');
    url.password ||= encodeURIComponent(env[`${prefix}_PASSWORD`] ?? '');
    return url;
  });
}

/** Undefined when there is no such page or file. Credentials go only to the host that they are for. */
async function read(
  address: URL,
  context: ArtifactContext,
  indexes?: readonly URL[],
): Promise<{ url: string; body: Buffer } | undefined> {
  if (address.protocol === 'file:') {
    const path = fileURLToPath(address.pathname.endsWith('/') ? new URL('index.html', address) : address);
    return attempt(() => ({ url: address.href, body: readBounded(path, LIMITS.archiveBytes) }));
  }
  const { env } = userSettings(context.env, context.cwd);
  const withLogin = (indexes ?? (await indexesOf(context))).filter(loginIn);
  const loginFor = (url: URL) => {
    const near = withLogin.filter(({ origin }) => origin === url.origin);
    const index = near.find(({ pathname }) => url.pathname.startsWith(pathname)) ?? near[0];
    return index ? loginIn(index) : netrcLogin(url.hostname, env);
  };
  try {
    const signal = AbortSignal.any([AbortSignal.timeout(10 * 60_000), ...(context.signal ? [context.signal] : [])]);
    const { url, response } = await get(address, { env, signal, loginFor });
    if (response.statusCode !== 200) {
      response.destroy();
      if (response.statusCode === 404) return undefined;
      const advice = response.statusCode === 401 ? '; put its login in its URL, in its variables or in .netrc' : '';
      throw new Error(`it answered ${response.statusCode}${advice}`);
    }
    const pieces: Uint8Array[] = [];
    let size = 0;
    for await (const piece of response) {
      size += piece.length;
      if (size > LIMITS.archiveBytes) throw tooLarge('it is larger than', LIMITS.archiveBytes);
      pieces.push(piece);
    }
    return { url: url.href, body: Buffer.concat(pieces) };
  } catch (cause) {
    throwIfAborted(context);
    // Some indexes have the user's token in their path.
    const message = `${fileName(address)} could not be fetched from ${address.origin}: ${reasonOf(cause)}`;
    throw new PlugproofError('unavailable', message, { cause });
  }
}

const fileName = ({ pathname }: URL) => basename(attempt(() => decodeURIComponent(pathname)) ?? pathname);

export const noArchive = (name: string): string =>
  `the release of ${name} that users get has no wheel for this machine, and no index page links to its .tar.gz`;

/** The newest source archive that fits one of the specifiers, from the first index that has the project (PEP 503). */
export async function findSourceArchive(
  { name, specifiers }: { readonly name: string; readonly specifiers: readonly string[] },
  context: ArtifactContext,
): Promise<IndexFile | undefined> {
  const indexes = await indexesOf(context);
  for (const index of indexes) {
    const page = await read(new URL(`${normalName(name)}/`, index), context, indexes);
    if (!page) continue;
    const archives = new Map<string, IndexFile>();
    for (const [tag] of page.body.toString().matchAll(/<a\s(?:[^<>"']|"[^"]*"|'[^']*')*>/gi)) {
      const href = /\shref=(["'])(.*?)\1/i.exec(tag)?.[2]?.replaceAll('&amp;', '&');
      const url = href ? attempt(() => new URL(href, page.url)) : undefined;
      const version = url && /-([^-]+)\.tar\.gz$/.exec(fileName(url))?.[1];
      // A remote page may not name a file of this machine.
      if (!version || /\sdata-yanked\b/i.test(tag) || (url.protocol === 'file:' && index.protocol !== 'file:'))
        continue;
      archives.set(version, { url, sha256: /^#sha256=(\w{64})$/.exec(url.hash)?.[1]?.toLowerCase() });
    }
    return archives.get(newestOf([...archives.keys()], specifiers) ?? '');
  }
  return undefined;
}

/** Puts a file in a folder, under its own name, from the store if it is there. Its digest is checked either way. */
export async function download(file: IndexFile, folder: string, context: ArtifactContext): Promise<string> {
  const [name, key] = [fileName(file.url), `pypi file ${file.sha256}`];
  const store = file.sha256 ? openStore(context) : undefined;
  const entry = store?.read(key);
  const stored = entry && attempt(() => readFileSync(join(entry.folder, 'file')));
  const isStored = stored !== undefined && sha256(stored) === file.sha256;
  const bytes = isStored ? stored : (await read(file.url, context))?.body;
  const isRight = bytes && (isStored || !file.sha256 || sha256(bytes) === file.sha256);
  context.audit?.record('fetch', { what: 'package', spec: name, outcome: isRight ? 'ok' : 'failed' });
  if (!isRight)
    throw new PlugproofError(
      'unavailable',
      `${name} ${bytes ? 'does not have the digest that the index gives' : 'is listed by the index, but not there'}`,
    );
  if (store && !isStored) {
    store.remove(key);
    await store.write(key, async (draft) => {
      writeFileSync(join(draft, 'file'), bytes);
      return { data: name, bytes: bytes.length };
    });
    store.trim();
  }
  writing(folder, () => writeFileSync(join(folder, name), bytes));
  return join(folder, name);
}
