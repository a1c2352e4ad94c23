import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { memorySnapshot, packTarball } from '../../artifact/src/index.ts';
import { folder } from './folders.ts';

const PUBLISHED_AT = '2020-01-01T00:00:00.000Z';

/** The tarball of a map from path to text or a JSON value. */
export const tarballOf = (files) =>
  packTarball(
    memorySnapshot(
      Object.fromEntries(
        Object.entries(files).map(([path, file]) => [
          path,
          typeof file === 'string' || file instanceof Uint8Array ? file : JSON.stringify(file),
        ]),
      ),
    ),
  );

/** An environment in which npm knows only this registry, and has a cache and a home of its own. */
export function npmEnv(url) {
  const home = folder();
  return {
    PATH: process.env.PATH,
    HOME: home,
    npm_config_registry: url,
    npm_config_cache: join(home, 'cache'),
    npm_config_userconfig: join(home, '.npmrc'),
    npm_config_globalconfig: join(home, 'npmrc'),
    npm_config_fetch_retries: '0',
  };
}

/**
 * A loopback npm registry. Each of `packages` is a map of files with a `package.json`; the last of a name is `latest`.
 * `advisories` maps a name to `[{ id, title, severity, vulnerable_versions, url }]`, or is the status that refuses them.
 * Give `env` to whatever runs npm. `requests` lists `METHOD /path`, and `asked` holds each look-up of advisories.
 * `uploads` has the `tarball` and `tags` of each `npm publish`, for which any token will do.
 * `publish` can be given a `tarball` of its own, and `metadata` that the registry says in place of the package.json.
 */
export async function startRegistry({ packages = [], advisories = {} } = {}) {
  const documents = new Map();
  const requests = [];
  const asked = [];
  const uploads = [];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(request.url.split('?')[0]);
    requests.push(`${request.method} ${path}`);
    const answer = { POST: audit, PUT: upload }[request.method] ?? lookUp;
    const [status, body] = await answer(path, await buffer(request), request.headers);
    const binary = body instanceof Uint8Array;
    response.writeHead(status, { 'content-type': binary ? 'application/octet-stream' : 'application/json' });
    response.end(binary ? body : JSON.stringify(body));
  });
  const lookUp = (path) => (documents.has(path) ? [200, documents.get(path)] : [404, { error: 'Not found' }]);
  const upload = async (_, body, { authorization }) => {
    if (!authorization) return [401, { error: 'Log in first' }];
    const { versions, _attachments, 'dist-tags': tags } = JSON.parse(body);
    const tarball = Buffer.from(Object.values(_attachments)[0].data, 'base64');
    uploads.push({ tarball, tags });
    await publish({ 'package.json': Object.values(versions)[0] }, { tarball });
    return [201, {}];
  };
  const audit = (path, body) => {
    if (typeof advisories === 'number') return [advisories, { error: 'Refused' }];
    if (!path.endsWith('/security/advisories/bulk')) return lookUp(path);
    const versions = JSON.parse(body[0] === 0x1f ? gunzipSync(body) : body);
    asked.push(versions);
    return [200, Object.fromEntries(Object.entries(advisories).filter(([name]) => name in versions))];
  };
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;

  const publish = async (files, { tarball, metadata } = {}) => {
    const manifest = files['package.json'];
    const { name, version } = manifest;
    tarball ??= await tarballOf(files);
    const path = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}` };
    const entry = { ...manifest, dist, _hasShrinkwrap: 'npm-shrinkwrap.json' in files, ...metadata };
    const versions = { ...documents.get(`/${name}`)?.versions, [version]: entry };
    const time = Object.fromEntries(Object.keys(versions).map((each) => [each, PUBLISHED_AT]));
    documents.set(`/${path}`, tarball).set(`/${name}`, { name, 'dist-tags': { latest: version }, versions, time });
    return dist;
  };
  for (const files of packages) await publish(files);
  const close = async () => {
    server.close().closeAllConnections();
    await once(server, 'close');
  };
  return { url, env: npmEnv(url), requests, asked, uploads, publish, close };
}
