import type { NotChecked } from '@plugproof/core';
import type { Server, Target } from '@plugproof/manifest-schema';
import { unbuiltFiles } from '@plugproof/rules/internal';

const REASON = 'the package is not built; build it first, since plugproof runs no build';

/** A gap for what a build has yet to make, and the target less the launch that needs it. */
export function withoutUnbuilt(target: Target, path: string): { target: Target; gaps: NotChecked[] } {
  const unbuilt = unbuiltFiles(target);
  const [first] = unbuilt;
  if (!first) return { target, gaps: [] };
  const gaps: NotChecked[] = [{ code: 'not-built', what: first.path, reason: REASON, target: path, area: 'packaging' }];
  if (!unbuilt.some(({ served }) => served)) return { target, gaps };
  const unstarted = { code: 'not-built', reason: REASON, required: true } as const;
  const stopped = (server: Server): Server =>
    server.format === 'npm' ? { ...server, launch: undefined, words: undefined, unstarted } : server;
  return { target: { ...target, servers: target.servers.map(stopped) }, gaps };
}

/** `check` may pass a fresh clone. A command that vouches for what ships may not. */
export const requireBuild = (gap: NotChecked): NotChecked =>
  gap.code === 'not-built' ? { ...gap, required: true } : gap;
