import type { Snapshot } from '@plugproof/core';
import { joinPath } from '../../paths.ts';
import { textOf } from '../../text-file.ts';

/** Many tools have a `plugin.json`. Only its `$schema` makes it an Agent Plugin. */
export const isAgentPlugin = (files: Snapshot, dir = ''): boolean =>
  /"\$schema"\s*:\s*"https?:\\?\/\\?\/agent-plugins\.org\\?\//.test(textOf(files, joinPath(dir, 'plugin.json')) ?? '');
