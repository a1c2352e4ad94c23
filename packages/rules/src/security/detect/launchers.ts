export interface Unpinned {
  /** Among the words. */
  readonly index: number;
  readonly spec: string;
  /** The same with a version, for the fix. */
  readonly pinned: string;
}

type Registry = 'npm' | 'pypi' | 'image';

const LAUNCHERS: readonly (readonly [RegExp, Registry])[] = [
  [/^(?:npx|pnpx|bunx|(?:pnpm|yarn) dlx|npm (?:exec|x)|bun x) /, 'npm'],
  [/^(?:uvx|uv tool run|pipx run) /, 'pypi'],
  [/^(?:docker|podman) run /, 'image'],
];
/** The flag whose value is the package, and the flags whose value is something else. */
const FLAGS: Readonly<Record<Registry, { readonly spec?: RegExp; readonly valued: RegExp }>> = {
  npm: {
    spec: /^(?:-p|--package)$/,
    valued: /^(?:-c|--call|--registry|--prefix|--cache|--node-options|--userconfig|--loglevel|-w|--workspace)$/,
  },
  pypi: {
    spec: /^(?:--from|--spec)$/,
    valued:
      /^(?:-[pwifc]|--(?:python|with(?:-\w+)?|(?:extra-|default-)?index(?:-url)?|env-file|directory|project|constraints?|prerelease|exclude-newer|refresh-package|pip-args))$/,
  },
  image: {
    valued:
      /^(?!-[itdPq]+$|--(?:rm|init|interactive|tty|detach|privileged|read-only|quiet|publish-all|no-healthcheck)$)-/,
  },
};

/** What a command fetches without saying which version, if it is a launcher. */
export function findUnpinned(words: readonly string[]): Unpinned | undefined {
  const start = /^cmd(?:\.exe)?$/i.test(words[0] ?? '') ? 2 : 0;
  const program = (words[start] ?? '').replace(/^.*[/\\]/, '').replace(/\.(?:exe|cmd)$/, '');
  const line = `${[program, ...words.slice(start + 1, start + 3)].join(' ')} `;
  const [pattern, registry] = LAUNCHERS.find(([launcher]) => launcher.test(line)) ?? [];
  if (!pattern || !registry) return undefined;
  const { spec: names, valued } = FLAGS[registry];
  for (let index = start + (pattern.exec(line)?.[0].split(' ').length ?? 2) - 1; index < words.length; index++) {
    const word = words[index] ?? '';
    const [, flag = word, joined] = /^(-[\w-]+)=(.*)$/s.exec(word) ?? [];
    if (/^--(?:no|no-install|offline)$/.test(word)) return undefined;
    if (names?.test(flag)) return judge(registry, joined ?? words[index + 1] ?? '', joined ? index : index + 1);
    if (!word.startsWith('-')) return judge(registry, word, index);
    if (joined === undefined && valued.test(word) && !/^-\w./.test(word)) index++;
  }
  return undefined;
}

function judge(registry: Registry, spec: string, index: number): Unpinned | undefined {
  // A path is the package's own code, and a placeholder's value is not known.
  if (/^(?:[./~]|file:|[A-Za-z]:\\|$)|[${]/.test(spec)) return undefined;
  if (
    /^(?:git\+|github:|https?:)|@ ?git\+/.test(spec) ||
    (registry === 'npm' && /^[\w-]+\/[\w.-]+(?:#|$)/.test(spec))
  ) {
    const fixed = /[@#](?:[0-9a-f]{7,40}|v?\d+\.\d+\.\d+)\b|\d+\.\d+\.\d+[^/]*\.(?:whl|tgz|tar\.gz)$/.test(spec);
    return fixed
      ? undefined
      : { index, spec, pinned: `${spec.replace(/#.*/, '')}${registry === 'npm' ? '#' : '@'}COMMIT` };
  }
  if (registry === 'image') {
    const fixed = /@sha256:|:[^/]*\d[^/]*$/.test(spec);
    return fixed ? undefined : { index, spec, pinned: `${spec.replace(/:[^/]*$/, '')}:VERSION` };
  }
  const [, name = spec, wanted = ''] = /^(@?[\w./-]+(?:\[[^\]]*\])?)(.*)$/s.exec(spec) ?? [];
  const fixed = registry === 'npm' ? /^@=?v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/ : /^(?:@|===?)v?\d[\w.+!-]*$/;
  return fixed.test(wanted) ? undefined : { index, spec, pinned: `${name}${registry === 'npm' ? '@' : '=='}VERSION` };
}
