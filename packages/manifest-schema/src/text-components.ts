import type { HostId, Snapshot } from '@plugproof/core';
import type { Component } from './model.ts';
import { baseName } from './paths.ts';

/** The files with these endings at or below some paths, as components that the model reads. */
export const textComponents = (
  files: Snapshot,
  hosts: readonly HostId[],
  kind: Component['kind'],
  paths: readonly string[],
  ending: RegExp,
): Component[] =>
  paths.flatMap((root) =>
    files.files
      .filter(({ path }) => (path === root || path.startsWith(`${root}/`)) && ending.test(path))
      .map(({ path }) => ({ kind, name: baseName(path).replace(ending, ''), file: path, hosts })),
  );
