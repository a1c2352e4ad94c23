import { normalName, readLauncher } from '@plugproof/core/internal';

/** The arguments that a documented command gives a Python package. Undefined if it starts something else. */
export function pythonStartIn(words: readonly string[], name: string, scripts: readonly string[]) {
  const isStart = (word: string, at: number) =>
    /(?:^|\/)(?:uvx?|pipx|python[\d.]*)$/.test(word) ||
    (scripts.includes(word) && (at === 0 || words[at - 1] === '--'));
  const index = words.findIndex(isStart);
  if (index === -1 || words.some((word) => /^(?:docker|podman)$/.test(word))) return undefined;
  const [first = '', ...rest] = words.slice(index).filter((word) => !/^\[.*\]$|^\.{3}$/.test(word));
  const launcher = readLauncher(first, rest);
  const started = launcher?.starts && [
    launcher.starts.bin ?? launcher.packages[0]?.spec ?? '',
    ...launcher.starts.args,
  ];
  const command = launcher ? (started ?? []) : [first, ...rest];
  const [program = '', ...args] = /python[\d.]*$/.test(command[0] ?? '')
    ? command.slice(command[1] === '-m' ? 2 : 1)
    : command;
  const bin = scripts.find((script) => script === program);
  const isOwn =
    normalName(/^[\w-]*/.exec(program)?.[0] ?? '') === normalName(name) || /(?:server|main)\.py$/.test(program);
  return bin !== undefined || isOwn ? { args, bin } : undefined;
}

/** The variables of the fields that pydantic-settings misses. It does not print their prefix, which `documented` may show. */
export function missingSettings(lines: readonly string[], documented: readonly string[]): string[] {
  const fields = lines.filter(
    (line, index) => /^\w+$/.test(line) && /^\s+Field required \[/.test(lines[index + 1] ?? ''),
  );
  return fields.map(
    (field) => documented.find((name) => name.endsWith(`_${field.toUpperCase()}`)) ?? field.toUpperCase(),
  );
}
