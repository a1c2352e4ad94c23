import { globMatcher } from '@plugproof/core';
import { normalName, parseImageReference, repositoryOf } from '@plugproof/core/internal';

/** What `policy.deny` may know something by. Plain text is matched as it is; the others have several spellings. */
export type KnownName =
  | string
  | { readonly url: string }
  /** An image's `name` holds its tag and digest. */
  | { readonly ecosystem: string; readonly name: string; readonly version?: string };

export interface Denial {
  /** The entry of `policy.deny`. */
  readonly glob: string;
  /** The spelling that it matched. */
  readonly name: string;
}

/** The first entry of `policy.deny` that matches one of the names. Every command that honours the list asks here. */
export function findDenial(globs: readonly string[] | undefined, names: readonly KnownName[]): Denial | undefined {
  for (const glob of globs ?? []) {
    for (const known of names) {
      const name = match(glob, known);
      if (name !== undefined) return { glob, name };
    }
  }
  return undefined;
}

const firstMatch = (glob: string, spellings: readonly string[]) => spellings.find(globMatcher([`./${glob}`]));

function match(glob: string, known: KnownName): string | undefined {
  if (typeof known === 'string') return firstMatch(glob, [known]);
  if ('url' in known) return firstMatch(glob.toLowerCase(), urlSpellings(known.url));
  const { ecosystem, name, version } = known;
  const pattern = glob.startsWith(`${ecosystem}:`) ? glob.slice(ecosystem.length + 1) : glob;
  if (ecosystem === 'pypi') {
    const [, project = '', release] = /^(.*?)(?:(?:==|@)(.*))?$/s.exec(pattern) ?? [];
    const normal = normalName(project) + (release === undefined ? '' : `==${release}`);
    return firstMatch(normal, [normalName(name), ...(version ? [`${normalName(name)}==${version}`] : [])]);
  }
  const spellings = ecosystem === 'oci' ? imageSpellings(name) : [name, ...(version ? [`${name}@${version}`] : [])];
  // Whoever writes `*filesystem*` does not mean the star to stop at a scope or a registry.
  return firstMatch(/^\*(?!\*)[^/]+$/.test(pattern) ? `**${pattern.slice(1)}` : pattern, spellings);
}

function urlSpellings(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { hostname, port, protocol, pathname } = new URL(text.toLowerCase());
  // A final dot names the same host.
  const host = hostname.replace(/\.$/, '');
  const endpoints = port ? [`${host}:${port}`] : [host, `${host}:${/^(?:http|ws):$/.test(protocol) ? 80 : 443}`];
  const paths = endpoints.flatMap((endpoint) => [endpoint + pathname, `${protocol}//${endpoint}${pathname}`]);
  return [host, ...endpoints, ...paths];
}

function imageSpellings(text: string): string[] {
  const reference = parseImageReference(text);
  if (!reference) return [];
  const { tag, digest } = reference;
  const full = repositoryOf(reference);
  const names = [full.replace(/^docker\.io\/(?:library\/)?/, ''), full, full.replace(/^(docker\.io\/)library\//, '$1')];
  const endings = ['', ...(tag ? [`:${tag}`] : []), ...(digest ? [`@${digest}`] : [])];
  return endings.flatMap((ending) => names.map((name) => name + ending));
}
