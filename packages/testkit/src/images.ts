import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { gzipSync } from 'node:zlib';
import { folder } from './folders.ts';
import { findProgram } from './programs.ts';

export const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
export const INDEX = 'application/vnd.oci.image.index.v1+json';
export const PLATFORM = { os: 'linux', architecture: process.arch === 'x64' ? 'amd64' : process.arch };

export const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const json = (value) => Buffer.from(JSON.stringify(value));

/**
 * A tar archive of `[path, options]` entries, exactly as they are given. A path that ends in `/` is a folder. `options`
 * is a file's content, or has some of `content`, `symlink`, `link`, `type`, `mode`, `uid` and `size`.
 */
export function tarOf(entries) {
  const blocks = entries.flatMap(([path, given = {}]) => {
    const options = typeof given === 'string' || Buffer.isBuffer(given) ? { content: given } : given;
    const { symlink, link, uid = 0 } = options;
    const content = Buffer.from(options.content ?? '');
    const type = options.type ?? (symlink ? '2' : link ? '1' : path.endsWith('/') ? '5' : '0');
    const header = Buffer.alloc(512);
    const octal = (value, at, width) => header.write(value.toString(8).padStart(width - 1, '0'), at);
    header.write(path, 0, 100);
    octal(options.mode ?? (type === '5' ? 0o755 : 0o644), 100, 8);
    octal(uid, 108, 8);
    octal(uid, 116, 8);
    octal(options.size ?? content.length, 124, 12);
    octal(1_700_000_000, 136, 12);
    header.write(`        ${type}${symlink ?? link ?? ''}`, 148);
    header.write('ustar\x0000', 257);
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte)
        .toString(8)
        .padStart(6, '0')}\0`,
      148,
    );
    return [header, content, Buffer.alloc((512 - (content.length % 512)) % 512)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** An image of these layers, each a list of entries or a tar archive. `blobs` has all its parts by their digests. */
export function imageOf(layers, config = {}, { platform = PLATFORM, compress = gzipSync, ...document } = {}) {
  const blobs = new Map();
  const add = (mediaType, bytes) => {
    const digest = digestOf(bytes);
    blobs.set(digest, bytes);
    return { mediaType, digest, size: bytes.length };
  };
  const tars = layers.map((layer) => (Buffer.isBuffer(layer) ? layer : tarOf(layer)));
  const configuration = json({
    ...platform,
    config,
    rootfs: { type: 'layers', diff_ids: tars.map(digestOf) },
    ...document,
  });
  const manifest = {
    schemaVersion: 2,
    mediaType: MANIFEST,
    config: add('application/vnd.oci.image.config.v1+json', configuration),
    layers: tars.map((tar) => {
      const packed = compress(tar);
      return add(`application/vnd.oci.image.layer.v1.tar${packed === tar ? '' : '+gzip'}`, packed);
    }),
  };
  return { descriptor: { ...add(MANIFEST, json(manifest)), platform }, manifest, configuration, tars, blobs };
}

/** An index of images, or of other indexes. */
export function indexOf(...images) {
  const bytes = json({ schemaVersion: 2, mediaType: INDEX, manifests: images.map(({ descriptor }) => descriptor) });
  const blobs = new Map([...images.flatMap((image) => [...image.blobs]), [digestOf(bytes), bytes]]);
  return { descriptor: { mediaType: INDEX, digest: digestOf(bytes), size: bytes.length }, blobs };
}

/** The files of an OCI layout that holds these images, by their tags. */
export function layoutOf(images) {
  const manifests = Object.entries(images).map(([tag, { descriptor }]) => ({
    ...descriptor,
    annotations: { 'org.opencontainers.image.ref.name': tag },
  }));
  const blobs = Object.values(images).flatMap((image) => [...image.blobs]);
  return {
    'oci-layout': json({ imageLayoutVersion: '1.0.0' }),
    'index.json': json({ schemaVersion: 2, manifests }),
    ...Object.fromEntries(blobs.map(([digest, bytes]) => [`blobs/${digest.replace(':', '/')}`, bytes])),
  };
}

/** What `docker save` wrote before version 25. */
export function savedOf({ configuration, tars }, ...tags) {
  const layers = tars.map((tar, index) => [`${index}/layer.tar`, tar]);
  const manifest = [{ Config: 'config.json', RepoTags: tags, Layers: layers.map(([path]) => path) }];
  return tarOf([...layers, ['config.json', configuration], ['manifest.json', json(manifest)]]);
}

/** Debian's docker-registry on a loopback port. `push` takes an OCI layout, and `requests` lists `METHOD /path`. */
export async function startImageRegistry() {
  const root = folder();
  const config = `version: 0.1\nstorage: { filesystem: { rootdirectory: ${root} } }\nhttp: { addr: "127.0.0.1:0" }\n`;
  const server = spawn(
    findProgram('docker-registry'),
    ['serve', join(folder({ 'config.yml': config }), 'config.yml')],
    {
      env: {},
    },
  );
  const requests = [];
  createInterface(server.stdout).on('line', (line) => requests.push(/"(\w+ \S+) HTTP/.exec(line)?.[1]));
  const host = await new Promise((resolve, reject) => {
    createInterface(server.stderr).on('line', (line) => {
      const [, address] = /listening on ([\d.:]+)/.exec(line) ?? [];
      if (address) resolve(address);
    });
    server.on('exit', () => reject(new Error('docker-registry ended')));
  });
  return {
    host,
    requests,
    async push(layout, name) {
      const crane = spawn(findProgram('crane'), ['push', layout, `${host}/${name}`], {
        env: { HOME: root },
        stdio: 'ignore',
      });
      const [code] = await once(crane, 'exit');
      if (code !== 0) throw new Error(`crane could not push ${name}`);
    },
    stop: () => server.kill() && once(server, 'exit'),
  };
}

/**
 * A server of one tool for busybox's shell, so that an image needs nothing else. `description` and `result`, which is
 * JSON, stand inside single quotes. `onCall` runs first in each call.
 */
export const shellServer = ({ name, version, tool, description, onCall = ':', result }) => String.raw`
while read -r line; do
  case $line in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"${name}","version":"${version}"}}' ;;
    *'"tools/list"'*) answer='"result":{"tools":[{"name":"${tool}","description":"${description}","inputSchema":{"type":"object"}}]}' ;;
    *'"${tool}"'*) ${onCall}; answer='"result":${result}' ;;
    *'"ping"'*) answer='"result":{}' ;;
    *'"tools/call"'*) answer='"error":{"code":-32602,"message":"No such tool"}' ;;
    *) answer='"error":{"code":-32601,"message":"No such method"}' ;;
  esac
  id=${'${line#*\\"id\\":}'}
  [ "$id" = "$line" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":${'${id%%,*}'},$answer}"
done`;
