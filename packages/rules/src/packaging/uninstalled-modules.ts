import { HOST_NAMES, type HostId } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { objectOf } from '../values.ts';
import { graphsOf } from './code/graph.ts';
import { startedFiles } from './code/started.ts';
import { some } from './npm-package.ts';

const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'bun.lock', 'bun.lockb'];
const INSTALLS = /\b(?:npm|pnpm|yarn|bun)\b.{0,80}\b(?:install|ci)\b/;

export const uninstalledModules = defineRule({
  id: 'packaging/uninstalled-modules',
  severity: 'error',
  summary: 'A bundled server or hook needs packages that nothing installs',
  why: 'A host copies the plugin or unpacks the bundle, and starts it as it is. Only Claude Code installs dependencies, and only when a lockfile lies beside package.json.',
  fix: 'Bundle the code into one file, or publish it to npm and start it with npx.',
  needs: ['target'],
  *check({ target }) {
    const hits = new Map<string, Hit>();
    for (const { started, modules } of graphsOf(target)) {
      const [first] = modules;
      if (!first || started.by === 'npm' || installsItself(target)) continue;
      const failing = started.hosts.filter((host) => !modules.every(({ name }) => installs(host, target, name)));
      if (failing.length === 0) continue;
      const names = some([...new Set(modules.map(({ name }) => name))]);
      const key = `${first.at.file} ${first.name}`;
      const hosts = [...new Set([...(hits.get(key)?.hosts ?? []), ...failing])];
      const hit = { at: first.at, key: first.name, hosts, effect: 'skip', server: started.server } as const;
      const who = hosts.map((host) => HOST_NAMES[host]).join(' and ');
      hits.set(
        key,
        started.by === 'mcpb'
          ? {
              ...hit,
              message: `${started.path} needs ${names}, which the bundle lacks`,
              fix: 'Install the production dependencies before packing, and keep them out of .mcpbignore.',
            }
          : { ...hit, message: `${started.path} needs ${names}, which ${who} will not install` },
      );
    }
    yield* hits.values();
  },
});

function installs(host: HostId, { files, packageJson = {}, packed, origin }: Target, name: string): boolean {
  const declared = ['dependencies', 'optionalDependencies', 'devDependencies'].some(
    (field) => name in objectOf(packageJson[field]),
  );
  // A plugin that comes as an npm package is installed as one.
  if (packed && origin === 'archive') return declared;
  const lockfile = HOSTS[host].plugin?.installsDependencies && LOCKFILES.find((file) => files.entry(file));
  return Boolean(lockfile && (declared || textOf(files, lockfile)?.includes(name)));
}

/** Some plugins run a package manager from a hook when a session starts. */
const installsItself = (target: Target): boolean =>
  target.hooks.some(({ command }) => INSTALLS.test(command?.value ?? '')) ||
  startedFiles(target).some(
    ({ by, files, path }) =>
      by === 'hook' && /install|setup|deps|bootstrap|start/i.test(path) && INSTALLS.test(textOf(files, path) ?? ''),
  );
