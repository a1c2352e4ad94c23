// Where the user's own uv or pip gets packages. Only these settings are passed on: others, such as compile-bytecode,
// make uv run a package's code.
import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { isObject, type JsonObject, PlugproofError, reasonOf } from '@plugproof/core';
import { attempt, iniSection } from '@plugproof/core/internal';
import { parse } from 'smol-toml';
import type { ArtifactContext } from '../../types.ts';

type Env = ArtifactContext['env'];

const INDEX_KEYS = ['index', 'index-url', 'extra-index-url', 'find-links', 'no-index'];
const PROXY_KEYS = ['http-proxy', 'https-proxy', 'no-proxy'];
const KEYS = [
  ...INDEX_KEYS,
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
export function userSettings(all: Env, cwd: string): UserSettings {
  const isKept = ([name, value]: readonly [string, unknown]) =>
    value && (INDEX_VARIABLE.test(name) || OTHER_VARIABLE.test(name));
  const named = (variable: string) => all[variable] && resolve(cwd, all[variable]);
  const settings = uvConfig(all, named('UV_CONFIG_FILE'));
  const config = Object.fromEntries(Object.entries(settings).filter(([key]) => KEYS.includes(key)));
  const proxies = PROXY_KEYS.map((key) => [key.replace('-', '_').toUpperCase(), settings[key]?.toString()] as const);
  const env = Object.fromEntries([...Object.entries(all), ...proxies].filter(isKept));
  const namesIndex =
    INDEX_KEYS.some((key) => key in config) || Object.keys(env).some((key) => INDEX_VARIABLE.test(key));
  if (namesIndex) return { config, env };
  const pip = pipSettings(all, named('PIP_CONFIG_FILE'));
  const list = (key: string) => pip(key)?.split(/\s+/).filter(Boolean);
  const fromPip = {
    'index-url': pip('index-url'),
    'extra-index-url': list('extra-index-url'),
    'find-links': list('find-links'),
    'allow-insecure-host': list('trusted-host'),
    'no-index': /^(?:1|true|yes|on)$/i.test(pip('no-index') ?? '') || undefined,
  };
  const given = Object.entries(fromPip).filter(([, value]) => value !== undefined);
  const network = { SSL_CERT_FILE: pip('cert'), ALL_PROXY: env.all_proxy ?? pip('proxy') };
  return { config: { ...Object.fromEntries(given), ...config }, env: { ...network, ...env } };
}

const configHome = (env: Env) => env.XDG_CONFIG_HOME || env.APPDATA || join(env.HOME ?? '', '.config');
const textAt = (file: string) =>
  isAbsolute(file) ? (attempt(() => readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) ?? '') : '';

/** The user's file comes before the system's, and their lists are joined. */
function uvConfig(env: Env, named?: string): JsonObject {
  if (!named && /^(?:1|true)$/i.test(env.UV_NO_CONFIG ?? '')) return {};
  const system = [...(env.XDG_CONFIG_DIRS || '/etc/xdg').split(':'), '/etc'].map((each) => join(each, 'uv/uv.toml'));
  const files = named ? [named] : [join(configHome(env), 'uv/uv.toml'), system.find(existsSync) ?? ''];
  const [own = {}, shared = {}] = files.map((file) => {
    try {
      const { pip, ...general } = parse(textAt(file));
      return { ...(isObject(pip) && pip), ...general } as JsonObject;
    } catch (cause) {
      // The rest of the parser's message quotes the file, which may hold a password.
      throw new PlugproofError('malformed', `${file}: ${reasonOf(cause).split('\n')[0]}`);
    }
  });
  const joined = Object.entries(own).map(([key, value]) => [
    key,
    Array.isArray(value) ? value.concat(shared[key] ?? []) : value,
  ]);
  return { ...shared, ...Object.fromEntries(joined) };
}

function pipSettings(env: Env, named = ''): (key: string) => string | undefined {
  const home = env.HOME ?? '';
  const usual = [
    ...['/etc/xdg/pip/pip.conf', '/etc/pip.conf', join(home, '.pip/pip.conf')],
    ...[join(home, 'Library/Application Support/pip/pip.conf'), join(configHome(env), 'pip/pip.conf')],
  ];
  const texts = named === '/dev/null' ? [] : [...usual, named].map(textAt);
  const entries = ['global', 'install'].flatMap((section) => texts.flatMap((text) => [...iniSection(text, section)]));
  const inFiles = new Map(entries.map(([key, value]) => [key.replaceAll('_', '-'), value]));
  return (key) => env[`PIP_${key.toUpperCase().replaceAll('-', '_')}`] || inFiles.get(key) || undefined;
}

/** `USER:PASSWORD` from the user's .netrc. */
export function netrcLogin(host: string, env: Env): string | undefined {
  const text = textAt(env.NETRC ?? join(env.HOME ?? '', '.netrc')).replace(/^\s*#.*/gm, '');
  const words = (text.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, '$1'));
  const entries: Record<string, string | undefined>[] = [];
  for (let key = words.shift(); key !== undefined; key = words.shift()) {
    if (key === 'machine' || key === 'default') entries.push({});
    if (key !== 'default') Object.assign(entries.at(-1) ?? {}, { [key]: words.shift() });
  }
  const entry = entries.find(({ machine = host }) => machine === host);
  return entry && `${entry.login ?? ''}:${entry.password ?? ''}`;
}
