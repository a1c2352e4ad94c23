import type { Launcher } from './types.ts';

/** Launchers of other ecosystems, with the words that make each fetch something. An empty list: it always does. */
const OTHERS: Readonly<Record<string, readonly string[]>> = {
  uvx: [],
  uv: ['run', 'tool'],
  pipx: ['run'],
  docker: [],
  podman: [],
  nerdctl: [],
  dnx: [],
  dotnet: ['dnx', 'tool'],
  deno: [],
  jbang: [],
  nix: ['run', 'shell'],
  go: ['run'],
  cargo: ['run'],
};

const NPM_RUNNERS: Readonly<Record<string, readonly string[]>> = {
  npx: [],
  pnpx: [],
  bunx: [],
  npm: ['exec', 'x'],
  pnpm: ['dlx'],
  yarn: ['dlx'],
  bun: ['x'],
};

/** Flags that change nothing about what is fetched and started. */
const HARMLESS =
  /^(?:-[yqs]+|--(?:yes(?:=true)?|quiet|silent|bun|prefer-(?:online|offline)|ignore-(?:existing|scripts)|no-(?:audit|fund|progress|update-notifier)|(?:loglevel|allow-build|reporter)=.*))$/;

/** What a command would fetch before it starts a server, or undefined when it starts a program that is already there. */
export function parseLauncher(command: string, args: readonly string[]): Launcher | undefined {
  const program = (command.split(/[/\\]/).at(-1) ?? '').toLowerCase().replace(/\.(?:cmd|exe|bat|ps1)$/, '');
  if (program === 'cmd') return throughCmd(args);
  // A plugin's own script may have any name.
  if (command.startsWith('<package>') || /^\.[/\\]/.test(command)) return undefined;
  const isNpm = Object.hasOwn(NPM_RUNNERS, program);
  const verbs = isNpm ? NPM_RUNNERS[program] : Object.hasOwn(OTHERS, program) && OTHERS[program];
  if (!verbs) return undefined;
  if (verbs.length === 0) return isNpm ? npmLauncher(program, args, true) : { tool: program };
  const at = args.findIndex((arg) => (isNpm ? !arg.startsWith('-') : verbs.includes(arg)));
  if (!verbs.includes(args[at] ?? '')) return undefined;
  const tool = `${program} ${args[at]}`;
  return isNpm ? npmLauncher(tool, args.toSpliced(at, 1), program !== 'npm') : { tool };
}

function throughCmd(args: readonly string[]): Launcher | undefined {
  const at = args.findIndex((arg) => arg.toLowerCase() === '/c');
  const rest = at < 0 ? [] : args.slice(at + 1);
  const [command, ...others] = rest.length === 1 ? (rest[0] ?? '').trim().split(/\s+/) : rest;
  return command ? parseLauncher(command, others) : undefined;
}

/** `npm exec` reads flags up to `--`. The others stop at the first word that is not one. */
function npmLauncher(tool: string, args: readonly string[], stopsAtWord: boolean): Launcher {
  const packages: string[] = [];
  const words: string[] = [];
  const pending = [...args];
  for (let arg = pending.shift(); arg !== undefined; arg = pending.shift()) {
    if (arg === '--') break;
    if (!arg.startsWith('-')) {
      words.push(arg);
      if (stopsAtWord) break;
    } else if (arg === '-p' || arg === '--package') packages.push(pending.shift() ?? '');
    else if (/^(?:-p|--package)=/.test(arg)) packages.push(arg.slice(arg.indexOf('=') + 1));
    else if (arg === '--loglevel') pending.shift();
    // Such as --registry, --prefix and --call: we would not be running what the host runs.
    else if (!HARMLESS.test(arg)) return { tool: `${tool} ${arg.split('=')[0]}` };
  }
  const [first, ...rest] = [...words, ...pending];
  const [spec, ...extra] = packages;
  if (first === undefined) return { tool };
  if (spec === undefined) return { tool, npm: { spec: first, args: rest } };
  return { tool, npm: { spec, ...(extra.length > 0 && { extra }), bin: first, args: rest } };
}
