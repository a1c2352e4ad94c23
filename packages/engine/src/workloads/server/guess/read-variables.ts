import type { Snapshot } from '@plugproof/core';
import { textOf } from '@plugproof/manifest-schema';
import { isSetting } from '@plugproof/rules/internal';

const MAX_BYTES = 4 * 2 ** 20;
const NOT_THE_SERVER = /(?:^|\/)(?:node_modules|tests?|__tests__|examples?|scripts)\/|\.(?:test|spec)\./;

/** `env.NAME` or `env['NAME']`, and the default that may follow it. */
const MEMBER = /\benv(?:\.|\[['"])([A-Z][A-Z0-9_]{2,80})\b(?:['"]\])?( ?(?:\|\||\?\?) ?(?:['"`][^'"`]|\d))?/g;
const DESTRUCTURED = /\{([^{}]{1,400})\} ?= ?process\.env\b/g;
/** `os.environ["NAME"]`, `os.environ.get("NAME")` or `os.getenv("NAME")`, and the default that may follow it. */
const PYTHON = /\b(?:environ(?:\[|\.get\()|getenv\()\s*['"]([A-Z][A-Z0-9_]{2,80})['"]((?:,|\) or) *(?:['"][^'"]|\d))?/g;

/** The variables that a package's code reads, and has no default for. */
export function variablesReadBy(files: Snapshot): string[] {
  let left = MAX_BYTES;
  const names = files.files.flatMap(({ path, size }) => {
    if (!/\.(?:[cm]?js|py)$/.test(path) || NOT_THE_SERVER.test(path) || size > left) return [];
    left -= size;
    const code = textOf(files, path) ?? '';
    return [
      ...Array.from(code.matchAll(path.endsWith('.py') ? PYTHON : MEMBER), ([, name = '', fallback]) =>
        fallback ? '' : name,
      ),
      ...Array.from(code.matchAll(DESTRUCTURED)).flatMap(([, list = '']) => list.split(',').map((name) => name.trim())),
    ];
  });
  return [...new Set(names)].filter(isSetting);
}
