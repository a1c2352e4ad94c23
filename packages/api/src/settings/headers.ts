import { usage, type Word } from '@plugproof/core/internal';
import type { Context, LaunchSettings } from '@plugproof/engine/internal';

const REFERENCE = /\$\{(?:env:)?(\w+)\}|\$([A-Z_][A-Z0-9_]*)/;

/** The variables that these `--header` values refer to. */
export const variablesInHeaders = (entries: readonly string[]): string[] =>
  entries.flatMap((entry) => [
    ...(/^[^:=]+=\s*(\w+)$/.exec(entry)?.slice(1) ?? []),
    ...Array.from(entry.matchAll(new RegExp(REFERENCE, 'g')), ([, braced, bare = '']) => braced ?? bare),
  ]);

/** Reads each `--header`. Every value is taken for a secret, so the headers hold only references to them. */
export function parseHeaders(
  entries: readonly string[],
  env: Context['env'],
): Pick<LaunchSettings, 'headers' | 'headerSecrets'> {
  const headers: Record<string, Word> = {};
  const headerSecrets: Record<string, string> = {};
  for (const entry of entries) {
    const [, name, separator, rest = ''] = /^([\w!#$%&'*+.^`|~-]+)\s*([:=])\s*(.*)$/.exec(entry) ?? [];
    if (!name) throw usage('--header takes NAME=VARIABLE, or "NAME: text with ${VARIABLE}"');
    const refer = (variable: string, value = env[variable]) => {
      if (value === undefined)
        throw usage(`--header ${name}: the variable that it names is not set in your environment`);
      if (/[^\t\x20-\x7e\x80-\xff]/.test(value.trim()))
        throw usage(`--header ${name}: the value has a character that a header cannot hold`);
      headerSecrets[variable] = value.trim();
      return { variable };
    };
    const template = separator === '=' && /^\w+$/.test(rest) ? `\${${rest}}` : rest;
    // Splitting gives text, then the pattern's two groups, one of which is the variable's name, then text again.
    const pieces: readonly (string | undefined)[] = template.split(REFERENCE);
    // A value that the shell already expanded is a secret too, with or without its scheme.
    const [, scheme = '', literal = ''] = /^((?:Bearer|Basic|Token) )?(.*)$/i.exec(template) ?? [];
    headers[name] =
      pieces.length === 1
        ? [scheme, refer(`header ${name}`, literal)]
        : pieces.flatMap((piece, index): Word => (piece ? [index % 3 === 0 ? piece : refer(piece)] : []));
  }
  return { headers, headerSecrets };
}
