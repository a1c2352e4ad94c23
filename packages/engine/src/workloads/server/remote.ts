import { PlugproofError, type RemoteLaunch } from '@plugproof/core';
import { spell, type Word } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { HttpEndpoint } from '@plugproof/runtime-probe';
import { fillWord, type VariableResolver } from '../../run/words.ts';

/** A real service is never sent a made-up value. `typed` says that the URL is the user's own, and so may be private. */
export function remoteEndpoint(
  { url, headers, transport }: RemoteLaunch<Word>,
  { workload, variables }: { readonly workload: Workload; readonly variables: VariableResolver },
  typed: boolean,
): { readonly endpoint: HttpEndpoint; readonly placeholders: readonly string[] } {
  const lackedBy = (word: Word) =>
    variables.placeholders.filter((name) =>
      word.some((part) => typeof part === 'object' && 'variable' in part && part.variable === name),
    );
  const [lacking] = lackedBy(url);
  if (lacking) throw new PlugproofError('unavailable', `its URL needs ${lacking}; give it with --env`);
  const sent = Object.entries(headers).flatMap(([name, word]) => {
    const value = lackedBy(word).length > 0 ? undefined : fillWord(word, variables);
    return value === undefined ? [] : [[name, value] as const];
  });
  const endpoint = {
    url: fillWord(url, variables) ?? spell(url),
    transport: transport === 'ws' ? undefined : transport,
    headers: Object.fromEntries(sent),
    allowHosts: workload.network,
    typed,
  };
  return { endpoint, placeholders: lackedBy(Object.values(headers).flat()) };
}
