import { type Behaviour, type Change, type ServerReport, truncate } from '@plugproof/core';
import { combineBehaviour } from '@plugproof/core/internal';
import { PROJECT_ENV } from '../../behaviour/decoys.ts';
import { uniqueBy } from '../../values.ts';
import { SCRATCH, steady } from '../identity.ts';
import { type Compared, type Gap, mergeCompared } from './pairs.ts';

/** A server, or all the scripts of one kind, which offer no tools. */
export type Actor = Pick<ServerReport, 'behaviour'> &
  Partial<Pick<ServerReport, 'calls' | 'tools' | 'prompts' | 'resources'>>;

interface Act {
  /** The same for the same act on another day or machine. */
  readonly key: string;
  readonly name: string;
  readonly detail: string;
  readonly phase: string;
  readonly harmless?: boolean;
  /** A kind of act that a record without `watched` never lists. */
  readonly needsWatched?: boolean;
}

const CHANNELS: readonly (readonly [
  keyof Behaviour['channels'],
  Change['subject'],
  (behaviour: Behaviour) => Act[],
])[] = [
  [
    'network',
    'host',
    ({ network, requests = [], unread = [], sockets = [], listening = [] }) => [
      ...listening.map(({ address, port, phase }) => ({
        key: `listening ${address}`,
        name: port ? `${address}:${port}` : address,
        detail: 'listened on',
        phase,
        needsWatched: true,
      })),
      ...network.map(({ host, port, allowed, phase }) => ({
        key: host.toLowerCase(),
        name: port ? `${host}:${port}` : host,
        detail: allowed ? 'contacted' : 'tried',
        phase,
      })),
      ...[...requests, ...unread].map(({ host, port, phase }) => ({
        key: host.toLowerCase(),
        name: port ? `${host}:${port}` : host,
        detail: 'contacted',
        phase,
      })),
      ...sockets
        .filter(({ action }) => action === 'connect')
        .map(({ path, phase }) => ({
          key: steady(path),
          name: path,
          detail: 'tried',
          phase,
          harmless: SCRATCH.test(path),
          needsWatched: true,
        })),
    ],
  ],
  [
    'writes',
    'write',
    ({ writes }) =>
      writes.map(({ path, outcome, action, phase }) => ({
        key: steady(path),
        name: path,
        detail: action ? `${action}${outcome === 'refused' ? ' refused' : ''}` : outcome,
        needsWatched: action === 'chmod',
        phase,
        harmless: SCRATCH.test(path),
      })),
  ],
  [
    'programs',
    'program',
    ({ programs }) =>
      programs.map(({ program, args, failed, phase }) => {
        const name = program.split(/[\\/]/).at(-1) ?? program;
        const detail = `${failed ? 'tried' : 'started'} as ${truncate([name, ...args].join(' '), 80)}`;
        return { key: name, name, detail, phase, needsWatched: failed };
      }),
  ],
  [
    'credentials',
    'credential',
    ({ credentials, leaks }) => [
      ...credentials.map(({ path, phase }) => ({
        key: path,
        name: path,
        detail: 'read',
        phase,
        harmless: path === PROJECT_ENV,
      })),
      ...leaks.map(({ path, phase }) => ({ key: `leak ${path}`, name: path, detail: 'leaked', phase })),
    ],
  ],
];

/** Whether the old release had the chance to act in this phase. What it did not offer at all is new in any case. */
export function hadTheChance(old: Actor, next: Actor, phase: string): boolean {
  const [, kind, name] = /^(tool|prompt|resource):(.*)$/s.exec(phase) ?? [];
  if (!kind) return true;
  const [was, is] = [old, next].map(({ calls }) => calls?.find((call) => call.kind === kind && call.name === name));
  if (was?.code === 'not-called') return false;
  // A call that the old release turned down, and the new one carried out, shows more for that reason alone.
  if (was) return was.status !== 'not-checked' || was.code === 'request-refused' || is?.status === 'not-checked';
  const offered =
    kind === 'resource'
      ? old.resources?.map(({ uri }) => uri)
      : (kind === 'tool' ? old.tools : old.prompts)?.map((item) => item.name);
  return !offered?.includes(name ?? '');
}

/** What the new release did and the old one did not. An act that stopped is not listed, as one run proves little. */
export function compareBehaviour(old: Actor, next: Actor): Compared {
  const parts = CHANNELS.map(([channel, subject, actsOf]): Partial<Compared> => {
    const [was, is] = [old, next].map(({ behaviour }) => behaviour?.channels[channel] ?? 'not-observed');
    const unknown = (reason: string, what: string = channel): Gap => ({ what: `changes in ${what}`, reason });
    if (!old.behaviour || !next.behaviour || was === 'not-observed' || is === 'not-observed') {
      const side = was === is ? 'either release' : was === 'not-observed' ? 'the old release' : 'the new release';
      return { gaps: [unknown(`not observed in ${side}`)] };
    }
    if (old.behaviour.truncated || (was === 'partial' && is === 'observed'))
      return { gaps: [unknown('observed only in part in the old release')] };
    // A stored report may have paths that were never folded.
    const known = new Set([old.behaviour, combineBehaviour([old.behaviour])].flatMap(actsOf).map((act) => act.key));
    const comparable = actsOf(next.behaviour).filter((act) => !act.needsWatched || old.behaviour?.watched);
    const fresh = comparable.filter((act) => !known.has(act.key));
    const sure = fresh.filter((act) => hadTheChance(old, next, act.phase));
    return {
      items: uniqueBy(sure.toReversed(), (act) => act.key).map(({ name, detail, phase, harmless }) => ({
        subject,
        name,
        kind: 'added',
        needs: harmless ? 'none' : 'minor',
        risky: harmless ? undefined : true,
        action: detail,
        detail: `${detail} during ${phase.replace(':', ' ')}`,
      })),
      gaps: fresh
        .filter((act) => !sure.includes(act))
        .map((act) =>
          unknown('the old release did not carry out that call', `what ${act.phase.replace(':', ' ')} does`),
        ),
    };
  });
  return mergeCompared(parts);
}

/** The record of something that was watched as well as this, and did nothing. */
export const idleLike = ({ channels, watched }: Behaviour): Behaviour => ({
  channels,
  watched,
  network: [],
  writes: [],
  programs: [],
  credentials: [],
  leaks: [],
  truncated: false,
});
