import type { ArtifactContext } from '../types.ts';
import type { Repository } from './repository.ts';

/** Arguments and variables with which a repository's own configuration can neither start a program nor redirect git. */
export function invocation({ root, gitDir }: Repository, env: ArtifactContext['env'], filters: readonly string[] = []) {
  const settings = [
    ['core.fsmonitor', 'false'],
    ['core.hooksPath', '/dev/null'],
    ['core.bare', 'false'],
    ['core.untrackedCache', 'false'],
    // The snapshot does not apply the user's global ignore file, so git must not either.
    ['core.excludesFile', ''],
    ...filters.map((key) => [key, key.endsWith('.required') ? 'false' : '']),
  ];
  return {
    args: ['--no-pager', `--git-dir=${gitDir}`, `--work-tree=${root}`],
    env: {
      // Inside a hook, git's variables describe the commit that is being made.
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(?!EXEC_PATH$)/i.test(name))),
      ...Object.fromEntries(
        settings.flatMap(([key, value], index) => [
          [`GIT_CONFIG_KEY_${index}`, key],
          [`GIT_CONFIG_VALUE_${index}`, value],
        ]),
      ),
      GIT_CONFIG_COUNT: String(settings.length),
      // A partial clone would fetch a missing object, through a command that its configuration names.
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_NO_LAZY_FETCH: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
    },
  };
}
