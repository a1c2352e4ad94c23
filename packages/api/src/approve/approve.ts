import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { HOST_IDS, PlugproofError } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import {
  type Context,
  LOCK_FILE,
  LockPlace,
  readLock,
  readReport,
  requireLocked,
  ServerState,
  writablePath,
} from '@plugproof/engine/internal';
import {
  compareLocked,
  entryDigest,
  grantsOf,
  type Lock,
  type LockedCommand,
  type LockedServer,
  SERVER_NAME,
  spellLocked,
  summaryOf,
  whatRuns,
} from '@plugproof/policy/internal';
import { toJson } from '@plugproof/report';
import { type CommonOptions, withContext } from '../context.ts';
import { loadConfig } from '../settings/config.ts';
import { requireNotDenied } from './denial.ts';
import { gateWanted } from './gate.ts';
import { findInstalled, installedServers } from './installed.ts';
import { changesInBehaviour, notesOn } from './notes.ts';
import { backupName, planEntries, type Recording, record } from './record.ts';
import type { ApproveOptions, ApproveResult, Offer, Wanted } from './types.ts';
import { asTarget, wantedBefore, withMore } from './wanted.ts';

const REPORT_FILE = 'report.json';

export const approve = (options: ApproveOptions & CommonOptions): Promise<ApproveResult> =>
  withContext('approve', options, (context) => runApprove(options, context));

export const offers = (options: CommonOptions = {}): Promise<Offer[]> =>
  withContext('approve', options, async (context) =>
    (await installedServers(context)).map(({ path, wanted, values, ...offer }) => offer),
  );

/** Gates one server and, on a pass, locks it. */
export async function runApprove(options: ApproveOptions, given: Context): Promise<ApproveResult> {
  validate(options);
  const place = new LockPlace(options.lock ?? LOCK_FILE, given);
  const lock: Lock =
    existsSync(place.path) || options.accept ? readLock(place.file, given) : { formatVersion: 1, servers: {} };
  if (options.accept) return acceptLocked(options, lock, place, given);
  if (!options.dryRun) writablePath(place.file, given.cwd, '--lock');
  const installed =
    options.installed === undefined ? undefined : await findInstalled(options.installed, options.clients, given);
  const context = { ...given, env: { ...given.env, ...installed?.values } };
  const wanted = asTarget(installed ? withMore(installed.wanted, options) : wantedNow(options, lock, place, context));
  const recording = { place, options, installed };

  // A host that cannot take the entry refuses before the gate, not after it.
  const onName = (name: string) => planEntries(name, [], recording, context);
  const { name, server, settings, ...review } = await gateWanted(wanted, options, { lock, place, onName }, context);
  const state = new ServerState(place, name, context);
  const [before, report] = [lockedAs(name, lock), review.reports[0]];
  const saved = join(state.folder, REPORT_FILE);
  const earlier =
    before && isAccepted(name, before, place, context) && (await readReport(saved, context).catch(() => undefined));
  const changes = before &&
    server && [
      ...compareLocked(before, server),
      ...(earlier && report ? await changesInBehaviour(earlier, report, settings) : []),
    ];
  const result = await conclude({ ...review, name, server, changes }, true, recording, options, context);
  if (result.approved && report) state.write(REPORT_FILE, toJson(report));
  const backup = result.approved && installed && `its earlier entry is in ${join(state.folder, backupName(installed))}`;
  return backup ? { ...result, notes: [...result.notes, backup] } : result;
}

async function acceptLocked(
  options: ApproveOptions,
  lock: Lock,
  place: LockPlace,
  context: Context,
): Promise<ApproveResult> {
  const name = options.target ?? '';
  const server = requireLocked(name, lock, place.file);
  requireNotDenied(name, server, await loadConfig(options, context));
  const suggestions = { hosts: [], telemetry: [], variables: [] };
  return conclude(
    { name, server, verdict: 'pass', reports: [], suggestions },
    false,
    { place, options },
    options,
    context,
  );
}

type Reviewed = Pick<ApproveResult, 'name' | 'server' | 'verdict' | 'reports' | 'suggestions' | 'changes'>;

async function conclude(
  reviewed: Reviewed,
  writesLock: boolean,
  recording: Recording,
  options: ApproveOptions,
  context: Context,
): Promise<ApproveResult> {
  const { name, server, reports } = reviewed;
  const entry = server && recording.place.entry(name, server);
  const edits = server ? await planEntries(name, server.secrets, recording, context) : [];
  const clients = edits.map(({ host, edit, entry }) => ({ host, file: edit.file, entry }));
  const result = {
    formatVersion: 1,
    lock: recording.place.file,
    approved: false,
    ...reviewed,
    runs: server && whatRuns(server),
    command: server?.command && commandLine(server.command),
    grants: server ? grantsOf(server) : [],
    notes: [
      ...(entry
        ? notesOn(
            entry,
            [...clients.map(({ file }) => file), ...(options.program ?? []).filter(isAbsolute)],
            reports,
            context,
          )
        : []),
      ...edits.flatMap(({ notes }) => notes),
    ],
    clients,
    written: [],
  } as const;
  const goesOn = (await options.onReview?.(result)) ?? true;
  if (!entry || !goesOn || options.dryRun) return result;
  return { ...result, approved: true, written: await record(entry, writesLock, recording, context) };
}

/** The name of a locked server stands for what this user typed or accepted for it. A lock alone grants nothing. */
function wantedNow(options: ApproveOptions, lock: Lock, place: LockPlace, context: Context): Wanted {
  const { target = '' } = options;
  const server = lockedAs(target, lock);
  if (!server) return options;
  if (isAccepted(target, server, place, context)) return withMore(wantedBefore(target, server, place), options);
  throw new PlugproofError(
    'refused',
    `${place.file} has ${target} as ${summaryOf(server)}, which you have not accepted`,
    {
      hint: `Accept that with --accept, or type the target and each grant: plugproof approve TARGET --name ${target}`,
    },
  );
}

const commandLine = ({ bin, args, env, container }: LockedCommand): string[] => [
  ...Object.entries(env).map(([name, word]) => `${name}=${spellLocked(word)}`),
  ...[container?.entrypoint ?? bin ?? '<its program>', ...args].map(spellLocked),
];

const lockedAs = (name: string, { servers }: Lock): LockedServer | undefined =>
  Object.hasOwn(servers, name) ? servers[name] : undefined;

const isAccepted = (name: string, server: LockedServer, place: LockPlace, context: Context): boolean =>
  new ServerState(place, name, context).accepted() === entryDigest(place.entry(name, server));

function validate(options: ApproveOptions): void {
  const { target, command, installed, accept, name, clients = [], scope, sandbox, tools, failOn } = options;
  const subjects = [target, command, installed].filter((each) => each !== undefined).length;
  if (subjects !== 1) throw usage('approve takes one target, one command after --, or --installed NAME');
  if (name !== undefined && !SERVER_NAME.test(name)) throw usage('--name takes up to 64 letters, digits, - and _');
  const unknown = clients.find((host) => !HOST_IDS.includes(host));
  if (unknown) throw usage(`--client cannot be "${unknown}"; it takes ${HOST_IDS.join(', ')}`);
  if (scope && (clients.length === 0 || installed))
    throw usage('--scope needs --client, and does not go with --installed');
  if (tools?.length === 0) throw usage('--tools needs at least one name');
  if (failOn === 'change') throw usage('approve shows what changed, and does not fail on it');
  if (sandbox === 'none' || sandbox === 'custom')
    throw new PlugproofError('refused', 'a locked server runs only in a sandbox that plugproof can verify');
  const { bin, args, serverEnv, headers, serves, mounts, allowHosts, image } = options;
  if (
    accept &&
    [command, installed, name, tools, bin, args, serverEnv, headers, serves, mounts, allowHosts, sandbox, image].some(
      (each) => each !== undefined,
    )
  )
    throw usage(
      '--accept takes a locked server as it is',
      'To change it, accept it first, and then approve it by its name.',
    );
}
