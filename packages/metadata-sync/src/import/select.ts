import { PlugproofError, truncate } from '@plugproof/core';
import type { RegistryServer } from '@plugproof/manifest-schema';

/** The entry that `--tools` is about, and the tools that it allows for it. */
export function selectServer(
  entries: readonly RegistryServer[],
  { tools: given = [], name: alias }: { readonly tools?: readonly string[]; readonly name?: string },
): { entry: RegistryServer; tools?: string[] } {
  const lists = given.map((text) => {
    const [, server, names = ''] = /^(?:([^=]+)=)?(.*)$/s.exec(text) ?? [];
    return {
      server,
      names: names
        .split(',')
        .map((name) => name.trim())
        .filter(Boolean),
    };
  });
  if (lists.some(({ names }) => names.length === 0))
    throw new PlugproofError('usage', '--tools needs at least one name');
  const isFor = ({ name = '', shortName }: RegistryServer, server?: string) =>
    server === undefined ||
    [name, name.split('/').at(-1), shortName, entries.length === 1 ? alias : undefined].includes(server);
  const named = entries.filter((entry) => lists.some(({ server }) => server !== undefined && isFor(entry, server)));
  const chosen = named.length > 0 ? named : entries;
  const [entry] = chosen;
  const hint = `It has: ${truncate([...new Set(entries.map(({ name }) => name))].join(', '), 600)}`;
  if (!entry || chosen.length > 1)
    throw new PlugproofError(
      'usage',
      `the source lists ${chosen.length} entries; choose one with --tools SERVER=a,b, or give the URL of one version`,
      { hint },
    );

  const own = lists.filter(({ server }) => isFor(entry, server));
  const other = lists.find((list) => !own.includes(list));
  if (other)
    throw new PlugproofError('usage', `--tools names the server "${other.server}", which the source does not have`, {
      hint,
    });
  return { entry, tools: own.length > 0 ? [...new Set(own.flatMap(({ names }) => names))] : undefined };
}
