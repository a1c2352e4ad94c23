import { dirname, join } from 'node:path';
import { isExecutable, realPathOf, statOf } from './paths.ts';
import { readStart } from './read-text.ts';

const firstBytes = (file: string) => (statOf(file)?.isFile() ? readStart(file, 512)?.toString('latin1') : undefined);

const NATIVE = /^(\x7fELF|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe)/;

/** The start of a script in a relocatable venv, as uv writes it. It names an interpreter in the script's own folder. */
const RELOCATABLE = /^#!\/bin\/sh\n'''exec' "\$\(dirname -- "\$\(realpath -- "\$0"\)"\)"\/'([^'\n]+)' "\$0"/;

export const isNative = (file: string): boolean => NATIVE.test(firstBytes(file) ?? '');

/** The program on a script's `#!` line and, when that is `env`, the name that it will look up. */
export function shebangOf(file: string): { program: string; lookUp?: string } | undefined {
  const text = Buffer.from(firstBytes(file) ?? '', 'latin1').toString();
  // pip writes this form when a venv's path has a space or is long.
  const relaunched = /^#!\/bin\/sh\n'''exec' (["']?)(\/.+?)\1 "\$0"/.exec(text)?.[2];
  if (relaunched) return { program: '/bin/sh', lookUp: relaunched };
  const beside = RELOCATABLE.exec(text)?.[1];
  if (beside) return { program: '/bin/sh', lookUp: join(dirname(realPathOf(file) ?? file), beside) };
  const [program, ...words] = /^#![ \t]*(.*)/.exec(text)?.[1]?.split(/[ \t]+/) ?? [];
  if (!program) return undefined;
  const lookUp = program.endsWith('/env') && words.find((word) => !word.startsWith('-') && !word.includes('='));
  return lookUp ? { program, lookUp } : { program };
}

/** Why `execve` would refuse this file. A shell would run it as its own script, or blame a missing file. */
export function execFault(file: string): string | undefined {
  if (statOf(file)?.isDirectory()) return 'cannot execute: it is a folder (EACCES)';
  if (!isExecutable(file)) return 'Permission denied: the file has no execute bit (EACCES)';
  const start = firstBytes(file);
  if (start === undefined || NATIVE.test(start)) return undefined;
  if (!start.startsWith('#!')) return 'Exec format error: the file does not start with a #! line (ENOEXEC)';
  if (!/^#![ \t]*\S+(?<!\/env)\r\n|^#![ \t]*\S+\/env[ \t]+[^-\s]\S*\r\n/.test(start)) return undefined;
  const line = start.slice(0, start.indexOf('\r'));
  return `bad interpreter: "${line}\\r" ends in a carriage return (CRLF): No such file or directory (ENOENT)`;
}
