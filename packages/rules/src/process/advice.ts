import type { Circumstances, ProcessFacts } from '../facts.ts';
import { stderrText } from './last-words.ts';
import { wantedVariables } from './wanted-variables.ts';

/** The fix for a server that ended before it answered, from what it said. */
export function adviceFor(
  { exit, stderr }: ProcessFacts,
  said: readonly string[],
  { viaBin, given, fixedArguments }: Circumstances,
): string | undefined {
  const words = said.join('\n');
  const [, module, pythonModule] =
    /Cannot find (?:package|module) '([^']+)'|No module named '([^']+)'/.exec(words) ?? [];
  if (pythonModule && /<(?:package|launched)>\/lib\/python/.test(stderrText(stderr)))
    return `Add the package that provides ${pythonModule} to the dependencies, or ship that module.`;
  if (pythonModule)
    return `Install ${pythonModule}, and name the Python of that environment: .venv/bin/python, for one.`;
  if (module)
    return /^[./<]/.test(module)
      ? 'Ship that file: build before packing, and list it under "files".'
      : `Make ${module} a production dependency, or bundle it.`;
  if (/ENOENT[^\n]*<package>/.test(words))
    return 'Ship the file that it reads, or find it from the module and not from the working folder.';
  if (/ENOENT[^\n]*'(?:<project>\/|\.\/)?[\w.][^'\n]*'/.test(words))
    return 'It opens a file by a relative path, and its working folder is not its own. Find the file from the module.';
  if (exit.code === 126 || exit.code === 127)
    return 'Its command cannot be run. Give the file a #! line and an execute bit, and use no tool that is for development only.';
  const variables = wantedVariables(said, given);
  if (variables.length > 0) {
    const flags = variables.map((name) => `--env ${name}=VALUE`).join(' ');
    const [names, them] = [variables.join(', '), variables.length > 1 ? 'them' : 'it'];
    return `It seems to need ${names}. Pass ${flags}, or declare ${them} as required in server.json.`;
  }
  if (/\busage\b|\bargument|\boption\b|\bflag\b|(?:^|\s)--[a-z]/i.test(words))
    return fixedArguments
      ? 'Give it the arguments that it asks for, in the manifest that starts it.'
      : 'It seems to need an argument. Pass each with --arg VALUE, or declare it in server.json.';
  if (viaBin && exit.code === 0 && words === '') {
    return 'It was started through its bin link. If it runs only when import.meta.url matches process.argv[1], resolve argv[1] with realpathSync first.';
  }
  return undefined;
}

/** The fix for a server that never gave a first answer. */
export function adviceForSilence(overStdio: boolean, { listening: [port] }: Circumstances): string | undefined {
  if (!overStdio) return `Check the URL at which it is said to serve MCP${port ? `; it listens on port ${port}` : ''}.`;
  return port === undefined
    ? undefined
    : `It listens on port ${port} and does not speak stdio. Pass the argument that selects stdio (often --arg=--stdio), or probe it over HTTP with --serves http://localhost:${port}/mcp.`;
}
