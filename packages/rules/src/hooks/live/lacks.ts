// Tells what only the sandbox lacks from what every user would lack.
import { posix } from 'node:path';
import { isObject, PLACES, truncate } from '@plugproof/core';
import { literalPattern, unreachedHost, wasRefused } from '@plugproof/core/internal';
import { HOSTS, INLINE_SHELL, readText } from '@plugproof/manifest-schema/internal';
import type { Firing, Lack, RunFacts } from './hook-run.ts';
import * as signs from './signs.ts';
import { wordsOf } from './words.ts';

const captured = (pattern: RegExp, text: string) => pattern.exec(text)?.slice(1).find(Boolean);

function said(text: string): string {
  const [line] = wordsOf({ stderr: text, stdout: '' });
  return line ? ` (it said: ${truncate(line.trim(), 160)})` : '';
}

const needsProgram = (program: string): Lack => ({
  code: 'needs-program',
  reason: `it needs the program ${program}, which the sandbox does not have; install it, or choose an --image that has it`,
  program,
});

const needsPackage = (name: string): Lack => ({
  code: 'needs-program',
  reason: `it needs the package ${name}, which the sandbox does not have`,
});

const needsSetUp = (reason: string): Lack => ({ code: 'needs-configuration', reason });

/** A script of the plugin's own that is called by its bare name is not a program that users have. */
export function lackOfProgram(text: string, { target }: RunFacts): Lack | undefined {
  const library = captured(signs.NO_LIBRARY, text);
  if (library) return needsPackage(library);
  const program = captured(signs.NO_PROGRAM, text);
  const isScript = program?.includes('.') && target.files.files.some(({ path }) => posix.basename(path) === program);
  return program && !isScript ? needsProgram(program) : undefined;
}

/** What it was seen to reach for and not get. */
export function outsideLack({ behaviour }: Pick<RunFacts, 'behaviour'>): Lack | undefined {
  const tried = behaviour && unreachedHost(behaviour);
  if (tried) {
    const endpoint = [tried.host, tried.port].filter(Boolean).join(':');
    return { code: 'needs-network', reason: `it needs the network; --allow-host ${endpoint} lets it through` };
  }
  const programs = behaviour?.programs ?? [];
  const started = new Set(programs.filter(({ failed }) => !failed).map(({ program }) => posix.basename(program)));
  const absent = programs.find(({ program, failed }) => failed && !program.includes('/') && !started.has(program));
  return absent && needsProgram(absent.program);
}

/** For a hook that chose to exit with an error, and may have said why. */
export function lackBehindExit(text: string, { reading }: Firing, facts: RunFacts): Lack | undefined {
  // A hook that blocks has many things to say, so only its plain word that something is missing counts.
  if (reading.blocks && !/not installed|please install|not found|not set/i.test(text)) return undefined;
  const variable = captured(signs.NO_VARIABLE, text);
  if (variable && !isHosts(variable)) return needsSetUp(`it needs the variable ${variable}; give it with --env`);
  if (signs.SAYS_NOT_INSTALLED.test(text))
    return { code: 'needs-program', reason: `it needs a program that the sandbox does not have${said(text)}` };
  if (reading.blocks) return undefined;
  if (signs.SAYS_NOT_SET_UP.test(text)) return needsSetUp(`it needs to be set up first${said(text)}`);
  return writeLack(text) ?? outsideLack(facts) ?? serviceLack(text) ?? madeUpLack(facts) ?? facts.hookRun.unprepared;
}

export function lackBehindCrash(text: string, facts: RunFacts): Lack | undefined {
  const { hook, unprepared } = facts.hookRun;
  if (signs.NEWER_RUNTIME.test(text))
    return {
      code: 'needs-program',
      reason: `it needs another runtime than the sandbox has${said(text)}; choose an --image`,
    };
  // The stand-in's refusal is neither the JSON nor the script that it asked for.
  if (wasRefused(facts.behaviour)) return outsideLack(facts);
  if (signs.SYNTAX_ERROR.test(text)) return hook.event === INLINE_SHELL ? argumentsLack(facts) : undefined;
  const refused = writeLack(text);
  if (refused) return refused;
  const module = captured(signs.NO_MODULE, text);
  if (module) return outsideLack(facts) ?? unprepared ?? moduleLack(module, text, facts);
  const variable = captured(signs.NO_VARIABLE, text);
  if (variable)
    return isHosts(variable) ? undefined : needsSetUp(`it needs the variable ${variable}; give it with --env`);
  const file = captured(signs.NO_FILE, text);
  const outside = outsideLack(facts) ?? serviceLack(text);
  if (file && !outside)
    return isOwnFile(file, facts) ? unprepared : needsSetUp(`it needs ${file}, which the sandbox does not have`);
  if (signs.SAYS_NOT_INSTALLED.test(text) || signs.SAYS_NOT_SET_UP.test(text))
    return outside ?? needsSetUp(`it needs to be set up first${said(text)}`);
  return outside ?? madeUpLack(facts) ?? argumentsLack(facts) ?? eventLack(text, facts);
}

function eventLack(text: string, { hookRun: { host, firings } }: RunFacts): Lack | undefined {
  const isGuessed = HOSTS[host].hooks?.eventsUnconfirmed || firings.some(({ tool }) => tool?.madeUp);
  const reason = `it could not read our made-up event${said(text)}; a scenario can give it a real one`;
  return isGuessed && signs.BAD_INPUT.test(text) ? { code: 'hooks-not-run', reason } : undefined;
}

/** No user sets these, so a hook that needs one which its host does not set is at fault. */
const isHosts = (variable: string) =>
  /^(?:CLAUDE_(?:PLUGIN_(?!OPTION)|PROJECT|ENV|TOOL|FILE)|PLUGIN_|TOOL_)/.test(variable);

const writeLack = (text: string): Lack | undefined =>
  signs.CONFINED_WRITE.test(text)
    ? { code: 'hooks-not-run', reason: `it writes where the sandbox does not let it${said(text)}` }
    : undefined;

const serviceLack = (text: string): Lack | undefined =>
  signs.NO_NETWORK.test(text)
    ? { code: 'needs-network', reason: `it needs a service that the sandbox does not have${said(text)}` }
    : undefined;

const madeUpLack = ({ hookRun: { madeUp } }: RunFacts): Lack | undefined =>
  madeUp.length > 0
    ? needsSetUp(`it failed with a made-up ${madeUp.join(', ')}; give a real one with --env`)
    : undefined;

const argumentsLack = ({ hookRun: { hook } }: RunFacts): Lack | undefined =>
  hook.event === INLINE_SHELL && /\$(?:ARGUMENTS|\d)/.test(hook.command?.value ?? '')
    ? needsSetUp('it needs the arguments that a user types')
    : undefined;

/** Whether the plugin should have brought the file, as opposed to the user, the project or the machine. */
function isOwnFile(file: string, { target, hookRun: { hook } }: RunFacts): boolean {
  if (file.startsWith(PLACES.package)) return true;
  // The command puts it after a variable for the plugin's folder, and this host does not set that one.
  if (hook.command?.value.replace(/[}"]/g, '').includes(`PLUGIN_ROOT${file}`)) return true;
  if (hook.ofProject) {
    // A project's hook may need what its developers build or install, which git ignores.
    const path = file.replace(`${PLACES.project}/`, '');
    const isNamed = hook.command?.value.includes(posix.basename(path)) === true;
    return isNamed && !/^[/~]|node_modules|venv/.test(path) && !target.files.leftOut(posix.normalize(path));
  }
  // An empty variable or the wrong folder leaves the rest of a path that the plugin has.
  const rest = posix.normalize(file.replace(PLACES.project, '')).replace(/^\//, '');
  return (
    /\.(?:[cm]?[jt]s|py|sh)$|\//.test(rest) && target.files.files.some(({ path }) => `/${path}`.endsWith(`/${rest}`))
  );
}

/** No host installs Python packages, so one that the plugin tells its users to install is theirs to bring. */
function moduleLack(module: string, text: string, { target: { files, packageJson }, hookRun }: RunFacts) {
  const lack = needsPackage(module);
  // A project's developers install its dependencies, and we do not.
  if (hookRun.hook.ofProject) return lack;
  if (!text.includes('No module named')) {
    const isDeclared = isObject(packageJson?.dependencies) && module in packageJson.dependencies;
    return isDeclared && ['bun.lock', 'bun.lockb'].some((name) => files.entry(name)) ? lack : undefined;
  }
  const isOwn = files.files.some(
    ({ path }) => `/${path}`.includes(`/${module}/`) || `/${path}`.endsWith(`/${module}.py`),
  );
  const named = new RegExp(literalPattern(module).replaceAll('_', '[-_]'), 'i');
  const isListed = files.files.some(({ path, kind, size }) => {
    if (kind !== 'file' || size > 1_000_000) return false;
    if (/(?:^|\/)(?:requirements[\w-]*\.txt|pyproject\.toml)$/.test(path)) return true;
    const readme = /^readme\.md$/i.test(path) ? readText(files, path).text : '';
    return readme
      .split('\n')
      .some((line) => /\b(?:pip3?|pipx|uv)\b.*\b(?:install|add)\b/.test(line.slice(0, 300)) && named.test(line));
  });
  return isListed && !isOwn ? lack : undefined;
}
