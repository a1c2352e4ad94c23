import { parseRequirement, readLauncher } from '@plugproof/core/internal';
import type { Server } from '@plugproof/manifest-schema';
import { type Lock, SERVER_NAME } from '@plugproof/policy/internal';
import { LOCK_FILE } from '../lock/file.ts';

/** The command is for pasting into a shell, and its words come from a file that may be anyone's. */
const quote = (word: string) => (/^[\w@:/.=+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** The command that would lock a server under this name, and write its host's entry. `TARGET` stands for what is unknown. */
export function approveCommand(server: Server, wanted: string, lock: Lock, file: string): string {
  const name = SERVER_NAME.test(wanted)
    ? wanted
    : wanted
        .replace(/[^\w-]+/g, '-')
        .replace(/^[_-]+/, '')
        .slice(0, 64);
  const target = targetOf(server) ?? (Object.hasOwn(lock.servers, name) ? lock.servers[name]?.target : undefined);
  const [host, ...others] = server.hosts;
  return [
    ...['plugproof', 'approve', target ?? 'TARGET', '--name', name || 'NAME'],
    ...['--client', host && others.length === 0 ? host : 'HOST'],
    ...(file === LOCK_FILE ? [] : ['--lock', file]),
  ]
    .map(quote)
    .join(' ');
}

/** The package, image or address that an entry names, as a target. */
export function targetOf({ declared: { command, args, url } }: Server): string | undefined {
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
