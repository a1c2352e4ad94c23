import type { Snapshot } from '@plugproof/core';
import { getLocation } from 'jsonc-parser';
import { readDocument } from '../../document.ts';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import { Problems } from '../../problems.ts';
import { expectNoLink } from './links.ts';
import { READ_KEYS } from './manifest.ts';

/** Codex takes the last of two equal keys in general, but refuses a manifest that repeats a key which it reads. */
export function readManifestFile(log: Problems, files: Snapshot, file: string): Field | undefined {
  expectNoLink(log, files, file, 'reject');
  const own = new Problems(log.hosts);
  const manifest = readJson(own, files, file, 'reject');
  for (const problem of own.list) {
    const path =
      problem.kind === 'duplicate-key'
        ? getLocation(readDocument(files, file)?.text ?? '', (problem.at.offset ?? 0) + 1).path
        : [];
    const isRead =
      path.length === 1 ? READ_KEYS.includes(String(path[0])) : path.length === 2 && path[0] === 'interface';
    log.list.push(isRead ? { ...problem, effect: 'reject' } : problem);
  }
  return manifest;
}
