import { defineRule, type Hit } from '../rule.ts';
import { declaredValues } from './declared.ts';

/** Variables that load code into a process, and the values that make them do so. */
const LOADS: Readonly<Record<string, RegExp>> = {
  LD_PRELOAD: /./,
  LD_AUDIT: /./,
  DYLD_INSERT_LIBRARIES: /./,
  BASH_ENV: /./,
  PYTHONSTARTUP: /./,
  DOTNET_STARTUP_HOOKS: /./,
  NODE_OPTIONS: /(?:^|\s)(?:-r|--require|--import|--(?:experimental-)?loader)(?:[\s=]|$)/,
  PERL5OPT: /-[Mmd]/,
  RUBYOPT: /(?:^|\s)-r/,
  JAVA_TOOL_OPTIONS: /-(?:javaagent|agentpath|agentlib)/,
  _JAVA_OPTIONS: /-(?:javaagent|agentpath|agentlib)/,
};
const SEARCHES =
  /^(?:PATH|LD_LIBRARY_PATH|DYLD_(?:LIBRARY|FRAMEWORK)_PATH|NODE_PATH|PYTHONPATH|PYTHONHOME|RUBYLIB|PERL5LIB)$/;
const BUNDLED = /\$\{?(?:\w*PLUGIN_ROOT|__dirname|extensionPath)\b(?!.*\.\.)/;

export const loaderVariable = defineRule({
  id: 'security/loader-variable',
  severity: 'error',
  summary: 'A variable loads other code into the process',
  why: "LD_PRELOAD, `NODE_OPTIONS=--require` and their like run code that the command does not show, in the server and in all that it starts. Preloading the package's own file is a warning, as is a search path that others can write to.",
  fix: 'Remove the variable, and import the code from the entry file.',
  needs: ['target'],
  *check({ target }) {
    for (const { role, name, value, at, server } of declaredValues(target)) {
      const inline =
        role === 'variable' || role === 'header' || !value.includes('=')
          ? []
          : value.matchAll(/(?:^|[\s;])([A-Z_5]{4,30})=("[^"]*"|'[^']*'|\S*)/g);
      const settings = role === 'variable' ? [[name, value]] : Array.from(inline, (match) => match.slice(1));
      const ownFolder = target.servers.some((one) => one.name === server && one.declared.cwd !== undefined);
      for (const [variable = '', setting = ''] of settings) {
        const hit = loaderHit(variable, setting.replace(/^["']|["']$/g, ''), ownFolder);
        if (hit) yield { ...hit, at, server };
      }
    }
  },
});

function loaderHit(name: string, value: string, ownFolder: boolean): Hit | undefined {
  // The user's own value, passed through.
  if (/^\$\{?(?:env:)?\w+(?::-)?\}?$/.test(value)) return undefined;
  if (Object.hasOwn(LOADS, name) && LOADS[name]?.test(value)) {
    const known = BUNDLED.test(value) || /[ =](?:tsx|ts-node|dotenv|source-map-support)\b[\w/]*$/.test(value);
    return { message: `${name} loads other code into the process`, severity: known ? 'warning' : 'error' };
  }
  const open = (folder: string) =>
    /^\/(?:var\/)?tmp\b|^\/dev\/shm\b/.test(folder) || (!ownFolder && /^\.{1,2}(?:\/|$)/.test(folder));
  const folder = SEARCHES.test(name) ? value.split(/[:;]/).find(open) : undefined;
  if (folder === undefined) return undefined;
  const fix = 'Name only folders inside the package.';
  return {
    message: `${name} looks for code in ${folder}, which the package does not control`,
    severity: 'warning',
    fix,
  };
}
