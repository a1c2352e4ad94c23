// What else in an entry can make `plugproof serve` do other than its lock says.
import { delimiter, dirname, isAbsolute, resolve } from 'node:path';
import type { Place } from '@plugproof/core';
import type { Context } from '../context.ts';
import { isWithin } from '../paths.ts';
import { type Entry, expand, locate, ownFolder } from './entry.ts';
import { envFileVariables } from './env-file.ts';

export interface Subversion {
  readonly at: Place;
  /** The variable, or `cwd`. */
  readonly key: string;
  /** What it does, as the rest of a sentence. */
  readonly effect: string;
}

const LOADS_CODE =
  /^(?:NODE_(?:OPTIONS|PATH|COMPILE_CACHE)|BUN_OPTIONS|LD_(?:PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|GCONV_PATH|OPENSSL_(?:CONF|MODULES|ENGINES)|BASH_ENV|BASH_FUNC_.*|ZDOTDIR|PYTHON(?:PATH|HOME|USERBASE))$/;
const STEERS_LAUNCHER =
  /^(?:(?:P?NPM|BUN)_CONFIG_(?!LOGLEVEL$|YES$|UPDATE_NOTIFIER$|FUND$|AUDIT$).+|YARN_(?:RC_FILENAME|YARN_PATH|(?:NPM_)?REGISTRY\w*))$/;
const CHOOSES_ENGINE = /^(?:DOCKER_(?:HOST|CONTEXT|CONFIG)|CONTAINER_(?:HOST|CONNECTION)|CONTAINERS_CONF\w*)$/;
const HOLDS_STATE = /^(?:(?:LOCAL)?APPDATA|XDG_(?:STATE|CACHE|CONFIG|DATA)_HOME)$/;

const HARMLESS_NODE_FLAG =
  /^--(?:max[-_](?:old|semi)[-_]space[-_]size=\d+|no-(?:warnings|deprecation)|disable-warning=\w+|enable-source-maps|use-(?:system|openssl|bundled)-ca|dns-result-order=\w+)$/;
const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew|)\/s?bin\/?$|^[A-Z]:\\(?:Windows|Program Files)(?:\\|$)/i;

export function findSubversion(entry: Entry, context: Context): Subversion | undefined {
  const variables = [...Object.entries(entry.server.declared.env), ...(envFileVariables(entry, context) ?? [])];
  for (const [key, { value, at }] of variables) {
    const effect = effectOf(key, value, entry, context);
    if (effect) return { at, key, effect };
  }
  const cwd = ownFolder(entry);
  const isProject = entry.project !== undefined && locate('.', entry, context) === entry.project;
  return cwd && !isProject && dependsOnFolder(entry)
    ? { at: cwd.at, key: 'cwd', effect: 'decides which program is started as plugproof' }
    : undefined;
}

function effectOf(key: string, value: string, entry: Entry, context: Context): string | undefined {
  // Windows and npm take a name in any case.
  const name = key.toUpperCase();
  // The user's own value, passed through, is what serve would have had anyway.
  const isOwn = (text: string) => /^\$\{?(?:env:)?(\w+)(?::-)?\}?$/.exec(text)?.[1] === key;
  if (isOwn(value) || (value === '' && name !== 'PATH')) return undefined;
  if (name === 'NODE_OPTIONS' && value.split(/\s+/).every((flag) => !flag || HARMLESS_NODE_FLAG.test(flag)))
    return undefined;
  if (LOADS_CODE.test(name)) return 'can load other code into plugproof, outside the sandbox';
  if (STEERS_LAUNCHER.test(name)) return 'changes what the package manager fetches or runs, outside the sandbox';
  if (name === 'NODE_TLS_REJECT_UNAUTHORIZED' && value === '0') return 'lets anyone answer for a locked host';
  if (name === 'PATH') {
    const folders = value.replace(/\$\{env:/g, '${').split(delimiter);
    const isTrusted = (folder: string) => isOwn(folder) || isUsualFolder(folder, entry, context);
    return folders.every(isTrusted) ? undefined : 'decides which programs are started as the sandbox';
  }
  const filled = expand(value, entry, context);
  if (filled !== undefined && filled === context.env[key]) return undefined;
  if (CHOOSES_ENGINE.test(name)) return 'decides which engine is trusted to confine the server';
  if (name === 'HOME' || name === 'USERPROFILE') return "moves the lock's mounts, and the record of accepted locks";
  if (HOLDS_STATE.test(name) && isUntrustedState(filled, entry))
    return "lets files that are not the user's own say which locks were accepted, and what is in the store";
  return undefined;
}

const comesWithEntry = (path: string, { project, root, server }: Entry) => {
  const folder = server.format === 'client-config' ? project : root;
  return folder !== undefined && isWithin(folder, path);
};

/** Hosts with a window often start with a short PATH, so people write out their own. */
function isUsualFolder(text: string, entry: Entry, context: Context): boolean {
  const folder = expand(text, entry, context);
  if (!folder || !isAbsolute(folder) || comesWithEntry(folder, entry)) return false;
  const own = [...(context.env.PATH ?? '').split(delimiter), dirname(entry.server.declared.command?.value ?? '')];
  return SYSTEM_FOLDER.test(folder) || own.some((each) => isAbsolute(each) && resolve(each) === resolve(folder));
}

/** `approve` writes the user's own state and cache folders here, which need not be those of whoever checks. */
const isUntrustedState = (folder: string | undefined, entry: Entry): boolean =>
  folder === undefined || !isAbsolute(folder) || comesWithEntry(folder, entry);

/** A package manager looks for plugproof and for its own settings in the working folder, and a relative path starts there. */
function dependsOnFolder({ server: { declared } }: Entry): boolean {
  const words = [declared.command, ...declared.args].flatMap((word) => word?.value.split(/\s+/) ?? []);
  const start = words.slice(0, words.indexOf('serve'));
  return start.some((word) => /(?:^|[/\\])(?:p?npx|p?npm|yarn|bunx?)(?:\.\w+)?$|^(?:\.|node_modules)/.test(word));
}
