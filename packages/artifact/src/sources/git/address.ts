import { usage } from '@plugproof/core/internal';

/** A repository and a commit of it. */
export interface GitAddress {
  /** As git takes it. It may hold a credential. */
  readonly url: string;
  /** A branch, a tag or a whole commit id. Absent for the default branch. */
  readonly ref?: string;
  /** How reports name it. It holds no credential. */
  readonly label: string;
  /** The name of the folder that `git clone` would make. */
  readonly name: string;
  /** Absent for `file:`. */
  readonly endpoint?: { readonly host: string; readonly port: number };
}

/** Every other transport of git starts a program that the address names. */
const PORTS: Readonly<Record<string, number | undefined>> = { https: 443, http: 80, ssh: 22, git: 9418 };
export const TRANSPORTS = [...Object.keys(PORTS), 'file'];

/** Leaves out what would make a refspec or an option of it, and what git allows in no name. */
const REF = /^(?![-+])[^\s:*?[\\^~]+$/;

/** Reads `git+URL[#REF]` or `github:OWNER/REPO[#REF]`. Throws `usage`. */
export function parseGitAddress(argument: string): GitAddress {
  const [place = '', ...rest] = argument.split('#');
  const ref = rest.join('#') || undefined;
  const { url, shown } = place.startsWith('github:') ? onGitHub(place) : fromUrl(place.slice('git+'.length));
  if (ref !== undefined && !REF.test(ref))
    throw usage(`${shown}: "${ref}" is not the name of a branch, a tag or a commit`);
  const scheme = url.protocol.slice(0, -1);
  const port = Number(url.port) || PORTS[scheme];
  const name = /([\w-][\w.-]*?)(?:\/?\.git)?\/*$/.exec(url.pathname)?.[1] ?? 'repository';
  return {
    url: url.href,
    ref,
    label: ref ? `${shown}#${ref}` : shown,
    name,
    endpoint: scheme === 'file' || !port ? undefined : { host: url.hostname, port },
  };
}

function onGitHub(place: string) {
  const [, repository] = /^github:([\w-][\w.-]*\/[\w.-]+?)(?:\.git)?\/?$/.exec(place) ?? [];
  if (!repository) throw usage(`${place}: write a repository on GitHub as github:OWNER/REPO or github:OWNER/REPO#REF`);
  return { url: new URL(`https://github.com/${repository}.git`), shown: `github:${repository}` };
}

function fromUrl(text: string) {
  // `git@host:path` is short for an SSH address. npm also takes it behind `ssh://`.
  const spelt = text.replace(/^(?:ssh:\/\/)?([\w.-]+@[\w.-]+):(?!\d+\/)\/?/, 'ssh://$1/');
  const url = URL.canParse(spelt) ? new URL(spelt) : undefined;
  // The text may hold a password, so it is not repeated.
  if (!url || !TRANSPORTS.includes(url.protocol.slice(0, -1)) || url.hostname.startsWith('-'))
    throw usage(`a git source is git+URL[#REF], with a URL that starts with ${TRANSPORTS.join('://, ')}://`);
  const user = url.protocol === 'ssh:' && url.username ? `${url.username}@` : '';
  return { url, shown: `git+${url.protocol}//${user}${url.host}${url.pathname.replace(/\/+$/, '')}` };
}
