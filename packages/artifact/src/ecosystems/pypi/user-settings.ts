// Where the user's own uv or pip gets packages. Only these settings are passed on: others, such as compile-bytecode,
// make uv run a package's code.
import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isObject, type JsonObject, PlugproofError, reasonOf } from '@plugproof/core';
import { attempt, iniSection } from '@plugproof/core/internal';
import { parse } from 'smol-toml';
import type { ArtifactContext } from '../../types.ts';

type Env = ArtifactContext['env'];

const INDEX_KEYS = ['index', 'index-url', 'extra-index-url', 'find-links', 'no-index'];
const OTHER_KEYS = [
  ...['index-strategy', 'keyring-provider', 'allow-insecure-host', 'native-tls', 'system-certs'],
  ...['exclude-newer', 'offline', 'cache-dir', 'no-cache', 'python-preference'],
];
const INDEX_VARIABLE = /^UV_(?:DEFAULT_INDEX|INDEX|(?:EXTRA_)?INDEX_URL|FIND_LINKS)$/;
const OTHER_VARIABLE =
  /^(?:UV_(?:INDEX_\w+|KEYRING_PROVIDER|INSECURE_HOST|NATIVE_TLS|SYSTEM_CERTS|EXCLUDE_NEWER|OFFLINE|CACHE_DIR|NO_CACHE|HTTP_\w+|PYTHON_(?:INSTALL_DIR|PREFERENCE)|CREDENTIALS_DIR)|SSL_\w+|(?:HTTPS?|ALL|NO)_PROXY|NETRC|HOME|XDG_\w+|TMPDIR|PYENV_\w+|SYSTEMROOT|USERPROFILE|(?:LOCAL)?APPDATA)$/i;

export interface UserSettings {
  /** The contents of a uv.toml. */
  readonly config: JsonObject;
  readonly env: Env;
}

/** uv's settings, or pip's if those name no index. No project's file is read. */
export function userSettings(all: Env): UserSettings {
  const isKept = ([name, value]: [string, unknown]) =>
    value && (INDEX_VARIABLE.test(name) || OTHER_VARIABLE.test(name));
  const env = Object.fromEntries(Object.entries(all).filter(isKept));
  const config = uvConfig(all);
  const namesIndex =
    INDEX_KEYS.some((key) => key in config) || Object.keys(env).some((key) => INDEX_VARIABLE.test(key));
  if (namesIndex) return { config, env };
  const pip = pipSettings(all);
  const list = (key: string) => pip(key)?.split(/\s+/).filter(Boolean);
  const fromPip = {
    'index-url': pip('index-url'),
    'extra-index-url': list('extra-index-url'),
    'find-links': list('find-links'),
    'allow-insecure-host': list('trusted-host'),
    'no-index': /^(?:1|true|yes|on)$/i.test(pip('no-index') ?? '') || undefined,
  };
  const given = Object.entries(fromPip).filter(([, value]) => value !== undefined);
  return { config: { ...Object.fromEntries(given), ...config }, env: { SSL_CERT_FILE: pip('cert'), ...env } };
}

const configHome = (env: Env) => env.XDG_CONFIG_HOME || env.APPDATA || join(env.HOME ?? '', '.config');
const textAt = (file: string) =>
  isAbsolute(file) ? (attempt(() => readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) ?? '') : '';

function uvConfig(env: Env): JsonObject {
  if (/^(?:1|true)$/i.test(env.UV_NO_CONFIG ?? '')) return {};
  const files = env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : ['/etc/uv/uv.toml', join(configHome(env), 'uv/uv.toml')];
  const entries = files.flatMap((file) => {
    try {
      const { pip, ...general } = parse(textAt(file));
      return Object.entries({ ...(isObject(pip) && pip), ...general });
    } catch (cause) {
      // The rest of the parser's message quotes the file, which may hold a password.
      throw new PlugproofError('malformed', `${file}: ${reasonOf(cause).split('\n')[0]}`);
    }
  });
  return Object.fromEntries(entries.filter(([key]) => [...INDEX_KEYS, ...OTHER_KEYS].includes(key)));
}

function pipSettings(env: Env): (key: string) => string | undefined {
  const home = env.HOME ?? '';
  const usual = [
    ...['/etc/xdg/pip/pip.conf', '/etc/pip.conf', join(home, '.pip/pip.conf')],
    ...[join(home, 'Library/Application Support/pip/pip.conf'), join(configHome(env), 'pip/pip.conf')],
  ];
  const texts = env.PIP_CONFIG_FILE === '/dev/null' ? [] : [...usual, env.PIP_CONFIG_FILE ?? ''].map(textAt);
  const entries = ['global', 'install'].flatMap((section) => texts.flatMap((text) => [...iniSection(text, section)]));
  const inFiles = new Map(entries.map(([key, value]) => [key.replaceAll('_', '-'), value]));
  return (key) => env[`PIP_${key.toUpperCase().replaceAll('-', '_')}`] || inFiles.get(key) || undefined;
}
