import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import {
  type Context,
  LOCK_FILE,
  LockPlace,
  readLock,
  requireLocked,
  ServerState,
  writablePath,
} from '@plugproof/engine/internal';
import { grantsOf, type Lock, type LockedCommand, spellLocked, whatRuns } from '@plugproof/policy/internal';
import { type CommonOptions, withContext } from '../context.ts';
import { loadConfig } from '../settings/config.ts';
import { keepReport } from './behaviour.ts';
import { requireNotDenied } from './denial.ts';
import { gateServer, type Reviewed } from './gate.ts';
import { installedServers } from './installed.ts';
import { notesOn } from './notes.ts';
import { validateApproval } from './options.ts';
import { backupName, planEntries, type Recording, record } from './record.ts';
import { subjectOf } from './subject.ts';
import type { ApproveOptions, ApproveResult, Offer, ServerToApprove } from './types.ts';

export const approve = (options: ApproveOptions & CommonOptions): Promise<ApproveResult> =>
  withContext('approve', options, (context) => runApprove(options, context));

export const offers = (options: CommonOptions = {}): Promise<Offer[]> =>
  withContext('approve', options, async (context) =>
    (await installedServers(context)).map(({ path, typed, values, prompts, ...offer }) => offer),
  );

/** Gates one server and, on a pass, locks it. `listed` is a registry entry's server, in place of a target. */
export async function runApprove(
  options: ApproveOptions,
  given: Context,
  listed?: ServerToApprove,
): Promise<ApproveResult> {
  validateApproval({ ...options, ...(listed && { target: listed.target, command: listed.command }) });
  const place = new LockPlace(options.lock ?? LOCK_FILE, given);
  const lock: Lock =
    existsSync(place.path) || options.accept ? readLock(place.file, given) : { formatVersion: 1, servers: {} };
  if (options.accept) return acceptLocked({ lock, place, options }, given);
  if (!options.dryRun) writablePath(place.file, given.cwd, '--lock');
  const subject = await subjectOf(options, listed, lock, place, given);
  const { installed } = subject;
  const context = { ...given, env: { ...given.env, ...subject.values } };
  const recording = { lock, place, options, installed };

  const reviewed = await gateServer(
    subject,
    options,
    {
      lock,
      place,
      // A host that cannot take the entry refuses before the gate, not after it.
      onName: (name) => planEntries(name, [], recording, context),
      onPreview: async (preview) => (await options.onReview?.(await resultOf(preview, recording, context))) ?? true,
    },
    context,
  );
  // Outside a dry run, a review ends in a preview only when the user has just declined that.
  if (reviewed.isPreview && !options.dryRun) return resultOf(reviewed, recording, context);
  const result = await conclude(reviewed, recording, context);
  const {
    name,
    approved,
    reports: [report],
  } = result;
  if (approved && report) keepReport(name, report, place, context);
  if (!approved || !installed) return result;
  const backup = join(new ServerState(place, name, context).folder, backupName(installed));
  return { ...result, notes: [...result.notes, `its earlier entry is in ${backup}`] };
}

function acceptLocked(recording: Recording, context: Context): Promise<ApproveResult> {
  const name = recording.options.target ?? '';
  const server = requireLocked(name, recording.lock, recording.place.file);
  const suggestions = { mounts: [], hosts: [], telemetry: [], variables: [] };
  return conclude({ name, server, verdict: 'pass', reports: [], suggestions }, recording, context);
}

async function conclude(reviewed: Reviewed, recording: Recording, context: Context): Promise<ApproveResult> {
  const { name, server } = reviewed;
  const { place, options } = recording;
  const result = await resultOf(reviewed, recording, context);
  const goesOn = (await options.onReview?.(result)) ?? true;
  if (!server || !goesOn || options.dryRun) return result;
  return { ...result, approved: true, written: await record(place.entry(name, server), recording, context) };
}

/** Throws `refused` for an entry that `serve` would refuse, or that a host cannot be given. */
async function resultOf(reviewed: Reviewed, recording: Recording, context: Context): Promise<ApproveResult> {
  const { name, server, reports } = reviewed;
  const { place, options } = recording;
  const base = { formatVersion: 1, lock: place.file, approved: false, ...reviewed, written: [] } as const;
  if (!server) return { ...base, grants: [], notes: [], clients: [] };
  for (const config of [await loadConfig(options, context), await loadConfig({}, { cwd: dirname(place.path) })])
    requireNotDenied(name, server, config);
  const edits = await planEntries(name, server.secrets, recording, context);
  const clients = edits.map(({ host, edit, entry }) => ({ host, file: edit.file, entry }));
  const runByHosts = [...clients.map(({ file }) => file), ...(options.program ?? []).filter(isAbsolute)];
  return {
    ...base,
    runs: whatRuns(server),
    command: server.command && commandLine(server.command),
    grants: grantsOf(server),
    notes: [
      ...notesOn(place.entry(name, server), runByHosts, reports, context),
      ...edits.flatMap(({ notes }) => notes),
    ],
    clients,
  };
}

const commandLine = ({ bin, args, env, container }: LockedCommand): string[] => [
  ...Object.entries(env).map(([name, word]) => `${name}=${spellLocked(word)}`),
  ...[container?.entrypoint ?? bin ?? '<its program>', ...args].map(spellLocked),
];
