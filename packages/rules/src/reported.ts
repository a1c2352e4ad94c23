import type { Place } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { allVersionsOf } from './metadata/versions.ts';

/** Whether another rule already reports a problem with this file. */
export const reportedElsewhere = (target: Target, file: string): boolean =>
  [...target.problems, ...allVersionsOf(target).flatMap(({ broken }) => broken)].some(({ at }) => at.file === file);

/** Whether a host already rejects the value at this place. Reporting that it differs from another would add nothing. */
export const isRefused = ({ problems }: Target, { file, pointer }: Place): boolean =>
  pointer !== undefined &&
  problems.some(({ effect, at }) => effect === 'reject' && at.file === file && at.pointer === pointer);
