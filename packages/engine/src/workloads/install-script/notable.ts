import { posix } from 'node:path';
import type { ProcessBehaviour } from '@plugproof/core/internal';

const IN_INSTALL = /^<(?:package|install)>(?:\/|$)/;
/** Not `~/.npm/_npx`, which holds the packages that npx starts. */
const WORKING_FILE =
  /^(?:(?:\/private)?(?:\/var)?\/tmp|\/dev\/shm|~\/\.(?:npm(?!\/_npx)|node-gyp|cache\/(?:node-gyp|ccache)|ccache))(?:\/|$)/;

/** What these do to the network, to credentials and to other files is reported all the same. */
const TOOLS = new Set(
  `sh bash dash env node npm npx node-gyp python make gmake cmake ninja ccache pkg-config pkgconf
  cc c++ gcc g++ clang clang++ cc1 cc1plus collect2 lto1 lto-wrapper as ld ld.bfd ld.gold ld.lld ar ranlib nm strip readelf objdump
  ldd getconf uname nproc which xcrun xcodebuild libtool flock sleep true false test expr echo printf
  awk basename cat chmod cp cut dirname find grep gzip head ln ls mkdir mv pwd readlink rm rmdir sed sort tail tar touch tr xargs`.split(
    /\s+/,
  ),
);

/** `x86_64-linux-gnu-gcc-12` is gcc, and `python3.11` is python. */
function isTool(program: string, written: ReadonlySet<string>): boolean {
  const name = posix.basename(program);
  // A script can give any name to a program that it puts in scratch. Only this one is ours. What it did not write
  // there is mounted, as is a Node that lies in /tmp.
  if (/^[~<]/.test(program) || (WORKING_FILE.test(program) && isAtOrBelow(program, written)))
    return name === 'node-gyp';
  return TOOLS.has(name) || TOOLS.has(name.replace(/^\w+-(?:\w+-)?linux-\w+-/, '').replace(/-?\d[\d.]{0,9}$/, ''));
}

const isAtOrBelow = (path: string, paths: ReadonlySet<string>): boolean =>
  path.length > 1 && (paths.has(path) || isAtOrBelow(posix.dirname(path), paths));

/** A script's behaviour without what any install does: writing in its own tree, and running a shell, Node or a compiler. */
export function notableBehaviour({ watched: _, ...behaviour }: ProcessBehaviour, phase: string): ProcessBehaviour {
  const kept = <T extends { readonly phase: string }>(events: readonly T[], isNotable = (_: T) => true) =>
    events.filter(isNotable).map((event) => ({ ...event, phase }));
  const isElsewhere = ({ path }: { readonly path: string }) => !IN_INSTALL.test(path) && !WORKING_FILE.test(path);
  const written = new Set(behaviour.writes.filter(({ outcome }) => outcome === 'written').map(({ path }) => path));
  return {
    ...behaviour,
    network: kept(behaviour.network),
    requests: behaviour.requests && kept(behaviour.requests),
    unread: kept(behaviour.unread ?? []),
    signals: kept(behaviour.signals ?? []),
    sockets: kept(behaviour.sockets ?? [], (use) => use.action === 'connect' || isElsewhere(use)),
    writes: kept(behaviour.writes, isElsewhere),
    programs: kept(behaviour.programs, ({ program }) => !IN_INSTALL.test(program) && !isTool(program, written)),
    credentials: kept(behaviour.credentials),
    leaks: kept(behaviour.leaks),
  };
}
