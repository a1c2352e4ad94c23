import { parseRequirement, readLauncher, shellWord } from '@plugproof/core/internal';
import type { Server } from '@plugproof/manifest-schema';
import { lockedAs, SERVER_NAME } from '@plugproof/policy/internal';
import type { UnlockedEntry } from '@plugproof/rules/internal';
import { LOCK_FILE } from '../lock/file.ts';
import type { Entry } from './entry.ts';
import type { RequiredLock } from './locks.ts';

const asName = (text: string): string =>
  SERVER_NAME.test(text)
    ? text
    : text
        .replace(/[^\w-]+/g, '-')
        .replace(/^[_-]+/, '')
        .slice(0, 64) || 'NAME';

/** The command that would lock a server and write its host's entry. `TARGET` stands for what the entry does not tell. */
export function approveCommand(entry: Entry, { lock, file, installed }: RequiredLock): UnlockedEntry['approve'] {
  const { server, served, project } = entry;
  const [host, ...others] = server.hosts;
  const line = (...words: string[]) =>
    [
      ...['plugproof', 'approve', ...words, '--client', host && others.length === 0 ? host : 'HOST'],
      ...(file === LOCK_FILE ? [] : ['--lock', file]),
    ]
      .map(shellWord)
      .join(' ');
  const name = asName(served?.name ?? server.name);
  const target = served ? undefined : targetOf(server);
  const isUsers = installed && project === undefined && server.format === 'client-config';
  // This takes the entry's arguments and variables along, and replaces it where it is.
  if (isUsers && target && !server.disabled) return { command: line('--installed', server.name), isWhole: true };
  const scope = project !== undefined ? ['--scope', 'project'] : isUsers ? ['--scope', 'user'] : [];
  if (served && lockedAs(lock, name)) return { command: line(name, ...scope), isWhole: true };
  return { command: line(target ?? 'TARGET', '--name', name, ...scope), isWhole: false };
}

/** The package, image or address that an entry names, as a target. */
function targetOf({ declared: { command, args, url } }: Server): string | undefined {
  if (!command) {
    // The user info and the query are left out, since that is where keys are put.
    const address = url && !url.value.includes('$') && URL.canParse(url.value) ? new URL(url.value) : undefined;
    return address && /^https?:$/.test(address.protocol) ? address.origin + address.pathname : undefined;
  }
  const words = args.map(({ value }) => value);
  const { ecosystem, packages: [first] = [] } = readLauncher(command.value, words) ?? {};
  if (!first || first.dependency || first.spec.includes('$') || /^plugproof(?:@|$)/.test(first.spec)) return undefined;
  if (ecosystem === 'oci') return `oci:${first.spec}`;
  if (ecosystem === 'npm')
    return /^(?:@[\w.-]+\/)?\w[\w.-]*(?:@[^/:]+)?$/.test(first.spec) ? `npm:${first.spec}` : undefined;
  const wanted = ecosystem === 'pypi' && parseRequirement(first.spec.replace(/@latest$/, '').replace(/@(?=\d)/, '=='));
  if (!wanted || wanted.url) return undefined;
  return `pypi:${wanted.name}${/^==[^,*=]+$/.test(wanted.specifier) ? wanted.specifier.replace('==', '@') : ''}`;
}
