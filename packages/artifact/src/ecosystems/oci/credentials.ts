import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { decodeText, isObject, type JsonObject, LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import { attempt, type ImageReference, repositoryOf } from '@plugproof/core/internal';
import { runProgram } from '../../program.ts';
import type { ArtifactContext } from '../../types.ts';

export type Credentials =
  | { readonly username: string; readonly password: string }
  /** A refresh token, which the registry's token service exchanges. */
  | { readonly identityToken: string }
  /** A token that the registry takes as it is. */
  | { readonly registryToken: string };

/** Docker keeps a login to its Hub under this address. */
const HUB_KEY = 'https://index.docker.io/v1/';

/** What `docker login` or `podman login` saved for a repository. The first file that has any decides. */
export async function findCredentials(image: ImageReference, io: ArtifactContext): Promise<Credentials | undefined> {
  for (const file of loginFiles(io).filter((path) => existsSync(path))) {
    const { auths, credHelpers, credsStore } = readLoginFile(file);
    const helper = entryFor(credHelpers, image) ?? credsStore;
    const found =
      (typeof helper === 'string' && helper !== '' && (await askHelper(helper, image.registry, io))) ||
      savedIn(entryFor(auths, image));
    if (found) return found;
  }
  return undefined;
}

/** In the order of containers-auth.json(5). */
function loginFiles({ env, cwd }: ArtifactContext): string[] {
  const home = env.HOME || env.USERPROFILE;
  const config = env.XDG_CONFIG_HOME || (home && join(home, '.config'));
  const docker = env.DOCKER_CONFIG || (home && join(home, '.docker'));
  return [
    env.REGISTRY_AUTH_FILE,
    env.XDG_RUNTIME_DIR && join(env.XDG_RUNTIME_DIR, 'containers/auth.json'),
    config && join(config, 'containers/auth.json'),
    docker && join(docker, 'config.json'),
  ].flatMap((path) => (path ? resolve(cwd, path) : []));
}

function readLoginFile(file: string): JsonObject {
  const { text } = decodeText(readBounded(file, LIMITS.documentBytes, file), file);
  // The parser's own message would quote the file, and so a password.
  const value = attempt((): unknown => JSON.parse(text.trim() || '{}'));
  if (!isObject(value)) throw new PlugproofError('config', `${file}: not a valid JSON object`);
  return value;
}

/** A key is a host, a host with the start of a path, or a URL, of which only the host counts. The longest wins. */
function entryFor(entries: unknown, image: ImageReference): unknown {
  const scopeOf = (key: string) =>
    (/^https?:\/\/([^/]*)/.exec(key)?.[1] ?? key.replace(/\/$/, ''))
      .toLowerCase()
      .replace(/^(?:index|registry-1)\.(?=docker\.io(?:\/|$))/, '');
  return Object.entries(isObject(entries) ? entries : {})
    .filter(([key]) => `${repositoryOf(image)}/`.startsWith(`${scopeOf(key)}/`))
    .sort(([a], [b]) => scopeOf(b).length - scopeOf(a).length)[0]?.[1];
}

function savedIn(entry: unknown): Credentials | undefined {
  const text = (key: string) => (isObject(entry) && typeof entry[key] === 'string' ? entry[key] : '');
  if (text('registrytoken')) return { registryToken: text('registrytoken') };
  if (text('identitytoken')) return { identityToken: text('identitytoken') };
  const [, username = text('username'), password = text('password')] =
    /^([^:]*):(.*)$/s.exec(Buffer.from(text('auth'), 'base64').toString()) ?? [];
  return username || password ? { username, password } : undefined;
}

/** A helper that fails, or has no login, leaves the pull anonymous, which is enough for a public image. */
async function askHelper(helper: string, registry: string, io: ArtifactContext): Promise<Credentials | undefined> {
  if (!/^[\w.-]+$/.test(helper)) return undefined;
  const { ok, stdout } = await runProgram(
    `docker-credential-${helper}`,
    ['get'],
    io,
    registry === 'docker.io' ? HUB_KEY : registry,
  );
  const answer = ok ? attempt((): unknown => JSON.parse(stdout.toString())) : undefined;
  if (!isObject(answer) || typeof answer.Secret !== 'string' || answer.Secret === '') return undefined;
  return answer.Username === '<token>'
    ? { identityToken: answer.Secret }
    : { username: String(answer.Username), password: answer.Secret };
}
