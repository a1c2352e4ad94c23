import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { compareText, PLACES, type Report } from '@plugproof/core';
import { type Context, isWithin } from '@plugproof/engine/internal';
import { HOST_LIST } from '@plugproof/manifest-schema/internal';
import { type LockEntry, type LockedServer, spellLocked } from '@plugproof/policy/internal';

/** What would surprise someone who goes on to use the server. `runByHosts` are files that a host reads or executes. */
export function notesOn(
  entry: LockEntry,
  runByHosts: readonly string[],
  reports: readonly Report[],
  { cwd }: Context,
): string[] {
  const { server } = entry;
  return [
    failingTools(server, reports[0]),
    movedData(server),
    writableHostFile(
      entry,
      runByHosts.map((file) => resolve(cwd, file)),
    ),
    lostVolumes(server),
    unprobedTools(server, reports.at(-1)),
  ].filter((note) => note !== undefined);
}

const serverIn = (report: Report | undefined) => report?.targets[0]?.servers[0];

/** A server that has been granted a host is expected to fail without it. */
function failingTools({ allowHosts }: LockedServer, report: Report | undefined): string | undefined {
  const calls = serverIn(report)?.calls?.filter(({ kind, code }) => kind === 'tool' && code !== 'not-called') ?? [];
  const failed = calls.filter(({ code }) => code === 'refused' || code === 'threw');
  const [first] = failed;
  if (!first || allowHosts.length > 0 || failed.length < calls.length * 0.9) return undefined;
  return `hardly a tool worked in the gate, so it may lack a key, a program or a mount; ${first.name} ${first.reason}`;
}

function movedData({ command, typed }: LockedServer): string | undefined {
  const [name] =
    Object.entries(command?.env ?? {}).find(
      ([key, word]) => !typed?.env?.includes(key) && spellLocked(word).startsWith(PLACES.home),
    ) ?? [];
  return name && `it would save data in its own package, so ${name} is set to a path in its home`;
}

function writableHostFile({ server, locate }: LockEntry, known: readonly string[]): string | undefined {
  const writable = server.mounts.filter((each) => each.writable).map(({ path }) => locate(path));
  const projectFiles = HOST_LIST.flatMap(({ client }) => client.projectFile ?? []);
  const found = writable
    .flatMap((folder) => projectFiles.map((file) => resolve(folder, file)))
    .filter((file) => existsSync(file));
  const [file] = [...known, ...found]
    .filter((each) => writable.some((folder) => isWithin(folder, each)))
    .sort(compareText);
  return file && `it can write to ${file}, and a host runs that unconfined`;
}

function lostVolumes({ command }: LockedServer): string | undefined {
  const paths = command?.container?.writable.map(spellLocked).join(', ');
  if (!paths) return undefined;
  return `what it writes to ${paths} is thrown away when it ends; for data that lasts, give it a --mount and tell it that path`;
}

function unprobedTools({ definitions }: LockedServer, report: Report | undefined): string | undefined {
  const probed = serverIn(report)?.tools.map(({ name }) => name);
  const names = [...new Set(definitions.tools.map(({ name }) => String(name)))].filter(
    (name) => probed?.includes(name) === false,
  );
  if (names.length === 0) return undefined;
  return `only some hosts are offered ${names.join(', ')}, which the gate read and did not call`;
}
