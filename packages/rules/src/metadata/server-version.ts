import { posix } from 'node:path';
import { PLACES, valueAt } from '@plugproof/core';
import { readLauncher } from '@plugproof/core/internal';
import { readDocument, type Server, type Target } from '@plugproof/manifest-schema';
import { isStamped, sameVersion } from '@plugproof/metadata-sync';
import { defineRule } from '../rule.ts';
import { versionsOf } from './versions.ts';

export const serverVersion = defineRule({
  id: 'metadata/server-version',
  severity: 'warning',
  summary: 'The running server reports another version than its package',
  why: 'Hosts show and log the version from the handshake. When it is written into the code, it falls behind, and bug reports name the wrong release.',
  fix: 'Read the version from package.json, or have the build put it in.',
  needs: ['target', 'server', 'probe'],
  *check({ target, server, probe, installed }) {
    const live = probe.serverInfo?.version;
    const { source } = versionsOf(target);
    const folders = ownFolders(target, server);
    if (typeof live !== 'string' || !source || !folders) return;
    // A server that a plugin bundles may be a package in its own right.
    const bundled = folders.map((dir) =>
      valueAt(readDocument(target.files, posix.join(dir, 'package.json'))?.value, '/version'),
    );
    const stated = [source.version, ...bundled].filter((one) => typeof one === 'string');
    if (stated.some((version) => !isStamped(version) && sameVersion(version, live))) return;
    // Python's SDK gives its own version by default, and its FastMCP takes no other.
    const sdk = installed?.find(({ name, version }) => /^(?:fast)?mcp$/.test(name) && version === live);
    if (sdk) {
      const message = `the server reports the version of ${sdk.name}, ${live}, and not its own`;
      yield { message, at: source.at, severity: 'note', fix: 'Pass version= to the server, where the SDK takes it.' };
      return;
    }
    yield {
      fix: server.format === 'python' ? 'Read the version with importlib.metadata.version().' : undefined,
      message: `the server says that it is version ${live || '""'}, but ${source.at.file} says ${source.version}`,
      at: source.at,
    };
  },
});

/** The folders from the server's entry file up to the package. Undefined when the code is somebody else's. */
function ownFolders({ packageJson }: Target, { launch }: Server): string[] | undefined {
  if (launch?.kind === 'bin') return ['.'];
  if (launch?.kind !== 'stdio') return undefined;
  const { ecosystem, packages = [] } = readLauncher(launch.command, launch.args) ?? {};
  if (ecosystem === 'oci' || packages.some(({ dependency }) => !dependency)) {
    return packages.some(({ spec }) => spec.replace(/(?<=.)@[^@/]*$/, '') === packageJson?.name) ? ['.'] : undefined;
  }
  const words = [launch.command, ...launch.args];
  const inside = (path: string) => path.startsWith(PLACES.package);
  const relative = (word: string) => inside(launch.cwd) && /^\.\/|^[\w-][\w./-]*\.(?:[cm]?[jt]s|py|sh)$/.test(word);
  const entry = words.find(inside) ?? words.filter(relative).map((word) => posix.join(launch.cwd, word))[0];
  if (entry === undefined || entry.includes('/node_modules/')) return undefined;
  const parts = entry.split('/').slice(1);
  return ['.', ...parts.map((_, index) => parts.slice(0, index + 1).join('/'))];
}
