import { isMovingTag, readLauncher } from '@plugproof/core/internal';

export interface Unpinned {
  /** Among the arguments. */
  readonly arg: number;
  readonly spec: string;
  /** The same with a version, for the fix. */
  readonly pinned: string;
}

/** What a command fetches without saying which version, if it is a launcher. */
export function findUnpinned([command = '', ...args]: readonly string[]): Unpinned | undefined {
  const { ecosystem, packages = [], offline } = readLauncher(command, args) ?? {};
  if (offline || (ecosystem !== 'npm' && ecosystem !== 'pypi' && ecosystem !== 'oci')) return undefined;
  for (const { spec, arg, dependency } of packages) {
    const pinned = dependency ? undefined : suggestPin(ecosystem, spec);
    if (pinned) return { arg, spec, pinned };
  }
  return undefined;
}

/** How the spec would read with an exact version. Undefined when it needs none. */
function suggestPin(ecosystem: 'npm' | 'pypi' | 'oci', spec: string): string | undefined {
  // A path is the package's own code, and a placeholder's value is not known.
  if (/^(?:[./~]|file:|[A-Za-z]:\\|$)|[${]|^[^:]+\.(?:whl|tgz|tar\.gz)$/.test(spec)) return undefined;
  const isGitHubShorthand = ecosystem === 'npm' && /^[\w-]+\/[\w.-]+(?:#|$)/.test(spec);
  if (isGitHubShorthand || /^(?:git\+|github:|https?:)|@ ?git\+/.test(spec)) {
    const exact =
      /[@#](?:[0-9a-f]{7,40}|v?\d+\.\d+\.\d+)\b|\/[0-9a-f]{40}\b|\d+\.\d+\.\d+[^/]*\.(?:whl|tgz|tar\.gz)$/.test(spec);
    return exact ? undefined : `${spec.replace(/#.*/, '')}${ecosystem === 'npm' ? '#' : '@'}COMMIT`;
  }
  if (ecosystem === 'oci') {
    const [, name = spec, tag = ''] = /^(.*):([^/]*)$/.exec(spec) ?? [];
    return spec.includes('@') || !isMovingTag(tag) ? undefined : `${name}:VERSION`;
  }
  const [, name = spec, version = ''] = /^(@?[\w./-]+(?:\[[^\]]*\])?)(.*)$/s.exec(spec) ?? [];
  // Deno lets a path inside the package follow the version.
  const exact = ecosystem === 'npm' ? /^@=?v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?(?:\/|$)/ : /^(?:@|===?)v?\d[\w.+!-]*$/;
  return exact.test(version) ? undefined : `${name}${ecosystem === 'npm' ? '@' : '=='}VERSION`;
}
