import type { Launch, RemoteLaunch, StdioLaunch } from '@plugproof/core';
import { mapLaunch, spell, type Word } from '@plugproof/core/internal';
import { Field } from '../../field.ts';
import { word } from '../../words.ts';
import { parseEntry, type RegistryEndpoint, type RegistryPackage } from './entry.ts';
import type { Answer, WordAnswer } from './inputs.ts';
import { packageLaunch, packageObstacle, remoteLaunch, remoteObstacle } from './launch.ts';
import { runnerFor } from './runners.ts';
import { shortName } from './servers.ts';
import { isPinned, isStamp, splitImage } from './versions.ts';

/** One way to use a server: a package or a remote. */
export interface Offer {
  readonly kind: 'package' | 'remote';
  /** Such as `npm notes-mcp`, or the URL. */
  readonly label: string;
  readonly transport: string;
  /** Why it cannot be used at all. */
  readonly obstacle?: string;
  /** Why it names no one release. `launch` then needs a version. */
  readonly unpinned?: string;
  /** What the entry says and the launch does not carry. */
  readonly caveats: readonly string[];
  /** Undefined when there is an obstacle. */
  launch(answer: Answer, version?: string): StdioLaunch | RemoteLaunch | undefined;
}

export interface RegistryServer {
  readonly name?: string;
  /** Fit to be a key in any host's configuration. */
  readonly shortName: string;
  readonly description?: string;
  readonly status?: string;
  readonly offers: readonly Offer[];
}

/** What a `server.json` of any date offers. It need not be fit to publish. */
export function readRegistryServer(value: unknown): RegistryServer {
  const { name, description, status, packages, remotes } = parseEntry(new Field(value, ''));
  const offers = [...packages.map(packageOffer), ...remotes.map(remoteOffer)];
  return { name, shortName: shortName(name ?? ''), description, status, offers };
}

/** The caller's answers are all text, so the launch that they give is too. */
function inText(answer: Answer, build: (answer: WordAnswer) => Launch<Word> | undefined): ReturnType<Offer['launch']> {
  const words = build((question) => answer(question).map((value) => word(value)));
  const launch = words && mapLaunch(words, spell);
  return launch?.kind === 'bin' ? undefined : launch;
}

const remoteOffer = (remote: RegistryEndpoint): Offer => ({
  kind: 'remote',
  label: remote.url ?? 'a remote',
  transport: remote.type ?? '',
  obstacle: remoteObstacle(remote),
  caveats: [],
  launch: (answer) => inText(answer, (words) => (remoteObstacle(remote) ? undefined : remoteLaunch(remote, words))),
});

function packageOffer(given: RegistryPackage): Offer {
  const image = given.registryType === 'oci' ? splitImage(given.identifier ?? '') : undefined;
  const version = image?.digest ?? image?.tag ?? given.version;
  const isTag = given.registryType === 'npm' && !/^v?\d+\.\d+\.\d/.test(version ?? '');
  const why = isStamp(version ?? '') ? 'a placeholder' : 'not one release';
  const unpinned = version === undefined ? 'it has no version' : `its version "${version}" is ${why}`;
  return {
    kind: 'package',
    label: [given.registryType, given.identifier].filter(Boolean).join(' ') || 'a package',
    transport: given.transport.type ?? 'stdio',
    obstacle: packageObstacle(given),
    unpinned: isPinned(version) && !isTag ? undefined : unpinned,
    caveats: caveatsOf(given, version),
    launch: (answer, pinned) =>
      inText(answer, (words) =>
        packageLaunch(
          pinned ? { ...given, identifier: image?.name ?? given.identifier, version: pinned } : given,
          words,
        ),
      ),
  };
}

function caveatsOf(
  { registryType, registryBaseUrl, runtimeHint, transport }: RegistryPackage,
  version?: string,
): string[] {
  const command = runnerFor(registryType)?.command;
  return [
    runtimeHint &&
      runtimeHint !== command &&
      `the entry suggests ${runtimeHint}; the command is ${command}, which fetches the package`,
    registryBaseUrl &&
      registryType !== 'oci' &&
      `${command} fetches from the registry that it is set up for; the entry names ${registryBaseUrl}`,
    transport.headers.length > 0 &&
      `the headers of its local endpoint are not kept: ${transport.headers.map(({ name }) => name).join(', ')}`,
    version === '0.0.0' && 'the version 0.0.0 is often a placeholder that a release job fills in',
  ].filter((caveat) => typeof caveat === 'string' && caveat !== '') as string[];
}
