import type { Place } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { versionsOf } from './metadata/versions.ts';

/** Whether whatever needed this file has already said that it cannot be read. */
export const reportedElsewhere = (target: Target, file: string): boolean =>
  [...target.problems, ...versionsOf(target).broken].some(({ at }) => at.file === file);

/** Whether the value at this place is refused for what it is, so that comparing it with another adds nothing. */
export const isRefused = ({ problems }: Target, { file, pointer }: Place): boolean =>
  pointer !== undefined &&
  problems.some(({ effect, at }) => effect === 'reject' && at.file === file && at.pointer === pointer);
