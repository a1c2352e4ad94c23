/** A registry's document on one package, as npm last saw it. */
export interface RegistryDocument {
  readonly url: string;
  readonly name: string;
  readonly accept: string;
  readonly etag: string | null;
  readonly sha256: string;
}

/** A package that npm is about to unpack. */
export interface Wanted {
  readonly folder: string;
  /** `NAME@VERSION`, or absent for a tarball inside the project. */
  readonly release?: string;
  readonly integrity?: string;
}

/** `missing` asks npm for the tarball. With `declined`, npm unpacks the package itself. */
export type Supplied = 'placed' | 'missing' | 'declined';

/** What the extension asks of plugproof. A question that has no answer leaves npm to do as it always does. */
export interface Answers {
  /** npm has chosen a release. */
  chosen?(release: { readonly deprecated?: unknown }): void;
  /** Gives the documents of an earlier resolution that may still hold. */
  recall?(question: { readonly settings: string }): readonly RegistryDocument[] | undefined;
  /** The earlier resolution holds, or npm has written a lockfile. True lets npm install it. */
  resolved?(outcome: {
    readonly holds: boolean;
    readonly settings: string;
    /** Absent if a request failed. */
    readonly documents?: readonly RegistryDocument[];
  }): Promise<boolean>;
  place?(wanted: Wanted): Supplied | undefined;
  unpack?(
    wanted: Wanted & { readonly tarball: string; readonly bins: readonly string[] },
  ): Promise<Supplied> | undefined;
}

/**
 * Loaded into npm before it starts, after the guard. npm still resolves, downloads with the user's credentials, chooses
 * the optional packages and links the bins. This lets plugproof take over three slow steps, through `Answers`:
 *
 * - resolving, when the registry confirms that no document of an earlier resolution has changed;
 * - starting a second npm to install, once plugproof has vetted the lockfile;
 * - unpacking a package.
 *
 * In an npm whose modules have other names nothing is replaced, and the install is only slower.
 */
export const EXTENSION = `const { createHash } = require('node:crypto');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const Module = require('node:module');

const sha256 = (data) => createHash('sha256').update(data).digest('hex');

const waiting = new Map();
let serial = 0;
function ask(name, question) {
  if (!process.connected) return Promise.resolve();
  return new Promise((resolve) => {
    if (waiting.size === 0) process.on('message', receive);
    waiting.set(++serial, resolve);
    process.send({ id: serial, name, question });
  });
}
function receive({ id, answer }) {
  waiting.get(id)(answer);
  waiting.delete(id);
  if (waiting.size === 0) process.off('message', receive);
}

const documents = new Map();
let hasFailedRequest = false;
let fetchFromRegistry;
let documentCache;

function extendFetch(fetch) {
  fetchFromRegistry = fetch;
  const recording = async (url, options) => {
    if (options?.headers?.['pacote-req-type'] !== 'packument') return fetch(url, options);
    const fail = (error) => {
      hasFailedRequest = true;
      throw error;
    };
    const response = await fetch(url, options).catch(fail);
    const read = async () => {
      const body = await response.buffer();
      const { accept } = options.headers;
      const etag = response.headers.get('etag');
      documents.set(accept + url, { url, name: options.spec.name, accept, etag, sha256: sha256(body) });
      return JSON.parse(body.toString());
    };
    response.json = () => read().catch(fail);
    return response;
  };
  return Object.assign(recording, fetch);
}

async function isUnchanged({ url, name, accept, etag, sha256: digest }, options) {
  const headers = { ...options.headers, accept, ...(etag && { 'if-none-match': etag }) };
  const response = await fetchFromRegistry(url, { ...options, spec: name, headers });
  const body = await response.buffer();
  return response.status === 304 || sha256(body) === digest;
}

function extendInstall(Install) {
  const { exec } = Install.prototype;
  Install.prototype.exec = async function (args) {
    const { config, flatOptions: options } = this.npm;
    if (!options.packageLockOnly || !fetchFromRegistry) return exec.call(this, args);
    const described = JSON.stringify([options, this.npm.version, process.version, process.platform, process.arch]);
    const settings = sha256(described.replaceAll(process.cwd(), ''));
    const earlier = await ask('recall', { settings });
    const checks = earlier?.map((document) => isUnchanged(document, options).catch(() => false));
    const holds = checks !== undefined && (await Promise.all(checks)).every(Boolean);
    if (!holds) await exec.call(this, args);
    const used = hasFailedRequest ? undefined : [...documents.values()];
    if (!(await ask('resolved', { holds, settings, documents: used }))) return;
    config.set('package-lock-only', false);
    config.set('prefer-offline', true);
    await exec.call(this, args);
  };
  return Install;
}

function extendPacote(pacote) {
  const { manifest, extract } = pacote;
  const registryTarballs = new Set();

  pacote.manifest = async (spec, options) => {
    if (options?.packageLockOnly) documentCache = options.packumentCache;
    try {
      const found = await manifest(spec, options);
      if (spec.registry) registryTarballs.add(found._resolved);
      if (process.connected) process.send({ name: 'chosen', question: { deprecated: found.deprecated } });
      return found;
    } catch (error) {
      // npm says the same of a version that is absent and of one that is newer than its configuration allows.
      const mayBeHidden = options?.before && (error.code === 'ETARGET' || error.code === 'ENOVERSIONS');
      const hidden = mayBeHidden && (await manifest(spec, { ...options, before: null }));
      throw hidden ? Object.assign(new Error(hidden._id), { code: 'ETOONEW' }) : error;
    }
  };

  pacote.extract = async (spec, folder, options) => {
    // When npm 12 only resolves, it takes the registry's own tarball of a package with bundled dependencies for a foreign URL.
    if (options.packageLockOnly)
      return extract(spec, folder, registryTarballs.has(spec) ? { ...options, allowRemote: 'all' } : options);
    const release = options.resolved ? undefined : spec;
    const wanted = { folder, release, integrity: options.integrity?.toString() };
    const reusing = documentCache ? { ...options, packumentCache: documentCache, fullMetadata: true } : options;
    // A lockfile that came with a plugin may name a release that the registry no longer has.
    if (release && options.npmCommand === 'ci') await manifest(spec, reusing);
    let supplied = await ask('place', wanted);
    if (supplied === 'missing') {
      const { bin = {}, _resolved: resolved = options.resolved } = release ? await manifest(spec, reusing) : {};
      const tarball = join(tmpdir(), ++serial + '.tgz');
      await pacote.tarball.file(spec, tarball, { ...reusing, resolved });
      supplied = await ask('unpack', { ...wanted, tarball, bins: Object.values(bin) });
    }
    return supplied === 'placed' ? {} : extract(spec, folder, reusing);
  };
  return pacote;
}

const extensions = new Map([
  ['npm-registry-fetch', (loaded) => loaded.json && extendFetch(loaded)],
  ['./commands/install', (loaded) => loaded.prototype?.exec && extendInstall(loaded)],
  ['pacote', (loaded) => loaded.extract && extendPacote(loaded)],
]);
const extended = new Map();
const load = Module._load;
Module._load = function (request) {
  const loaded = load.apply(this, arguments);
  const extend = extensions.get(request.replace(/[.]js$/, ''));
  if (extend && !extended.get(loaded)) extended.set(loaded, extend(loaded));
  return extended.get(loaded) || loaded;
};
`;
