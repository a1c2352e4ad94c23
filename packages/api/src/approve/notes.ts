import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { compareText, PLACES, type Report } from '@plugproof/core';
import { type Context, pathWithin } from '@plugproof/engine/internal';
import { HOST_LIST } from '@plugproof/manifest-schema/internal';
import { type LockEntry, spellLocked } from '@plugproof/policy/internal';

/** What would surprise someone who goes on to use the server. */
export function notesOn(
  { server, locate }: LockEntry,
  hostFiles: readonly string[],
  reports: readonly Report[],
  { cwd }: Context,
): string[] {
  const writable = server.mounts.filter((each) => each.writable).map(({ path }) => locate(path));
  const inMounts = writable.flatMap((folder) =>
    HOST_LIST.flatMap(({ client }) => (client.projectFile ? resolve(folder, client.projectFile) : [])),
  );
  const exposed = [...hostFiles.map((file) => resolve(cwd, file)), ...inMounts.filter((file) => existsSync(file))];
  const [file] = exposed
    .filter((each) => writable.some((folder) => pathWithin(folder, each) !== undefined))
    .sort(compareText);
  const lost = server.command?.container?.writable.map(spellLocked) ?? [];
  const probed = reports.at(-1)?.targets[0]?.servers[0]?.tools.map(({ name }) => name);
  const unseen = [...new Set(server.definitions.tools.map(({ name }) => String(name)))].filter(
    (name) => probed && !probed.includes(name),
  );
  const moved = Object.entries(server.command?.env ?? {})
    .filter(([name, word]) => !server.typed?.env?.includes(name) && spellLocked(word).startsWith(PLACES.home))
    .map(([name]) => name);
  const calls =
    reports[0]?.targets[0]?.servers[0]?.calls?.filter(({ kind, code }) => kind === 'tool' && code !== 'not-called') ??
    [];
  const isRefused = ({ code }: (typeof calls)[number]) => code === 'refused' || code === 'threw';
  const [refusal] = calls.filter(isRefused).length > calls.length * 0.9 ? calls.filter(isRefused) : [];
  return [
    ...(refusal
      ? [
          `hardly a tool worked in the gate, so it may lack a key, a program or a mount; ${refusal.name} ${refusal.reason}`,
        ]
      : []),
    ...(moved.length > 0
      ? [`it would save data in its own package, so ${moved.join(', ')} is set to a path in its home`]
      : []),
    ...(file ? [`it can write to ${file}, and a host runs that unconfined`] : []),
    ...(lost.length > 0
      ? [
          `what it writes to ${lost.join(', ')} is thrown away when it ends; for data that lasts, give it a --mount and tell it that path`,
        ]
      : []),
    ...(unseen.length > 0
      ? [`it offers ${unseen.join(', ')} only to some hosts; the gate read their text, and called none`]
      : []),
  ];
}
