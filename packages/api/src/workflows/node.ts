import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { objectAt, readOptional, wayTo } from '@plugproof/artifact/internal';
import { valueAt } from '@plugproof/core';
import { inFolder, type Step } from './steps.ts';

/** A package or workspace that is installed as one. */
export interface NodeProject {
  /** Its manager, or a script of it, is Bun. */
  readonly needsBun: boolean;
  readonly steps: readonly Step[];
}

interface Manager {
  readonly name: 'npm' | 'pnpm' | 'yarn' | 'bun';
  readonly setUp?: string;
  readonly install: string;
  /** Builds each member of a workspace that has a build. */
  readonly buildAll: string;
}

const NPM_BUILD_ALL = 'npm run build --workspaces --if-present';
/** The pnpm that writes each `lockfileVersion`. */
const PNPM_OF_LOCKFILE: Readonly<Record<string, string>> = { 5: '7', 6: '8', 9: '10' };

/** `packageManager` decides, and else the lockfile. A lockfile is obeyed, and none is written: signing needs a clean tree. */
function managerOf(home: string): Manager {
  const has = (...names: string[]) => names.some((name) => existsSync(join(home, name)));
  const text = (name: string) => readOptional(join(home, name)) ?? '';
  const declared = String(objectAt(join(home, 'package.json'))?.packageManager);
  const [, named, major] = /^(npm|pnpm|yarn|bun)@(\d+)/.exec(declared) ?? [];
  const locked = {
    pnpm: has('pnpm-lock.yaml'),
    yarn: has('yarn.lock'),
    bun: has('bun.lock', 'bun.lockb'),
    npm: has('package-lock.json', 'npm-shrinkwrap.json'),
  };
  const found = Object.entries(locked).find(([, isThere]) => isThere)?.[0];
  switch (named ?? found ?? (has('pnpm-workspace.yaml') ? 'pnpm' : 'npm')) {
    case 'pnpm': {
      const format = /^lockfileVersion: ['"]?(\d+)/m.exec(text('pnpm-lock.yaml'))?.[1] ?? '';
      return {
        name: 'pnpm',
        setUp: `npm install --global pnpm@${major ?? PNPM_OF_LOCKFILE[format] ?? '10'}`,
        install: `pnpm install ${locked.pnpm ? '--frozen-lockfile' : '--no-lockfile'}`,
        buildAll: 'pnpm --recursive --if-present run build',
      };
    }
    case 'yarn': {
      const isBerry = major ? Number(major) > 1 : has('.yarnrc.yml') || text('yarn.lock').includes('\n__metadata:');
      if (!isBerry) {
        const install = `yarn install ${locked.yarn ? '--frozen-lockfile' : '--no-lockfile'}`;
        // Yarn 1's own command for this fails at a member that has no build.
        return { name: 'yarn', setUp: 'npm install --global --force yarn@1', install, buildAll: NPM_BUILD_ALL };
      }
      return {
        name: 'yarn',
        setUp: 'npm install --global --force corepack',
        install: `yarn install ${locked.yarn ? '--immutable' : '--no-immutable'}`,
        buildAll: 'yarn workspaces foreach --all --topological-dev run build',
      };
    }
    case 'bun': {
      const install = `bun install ${locked.bun ? '--frozen-lockfile' : '--no-save'}`;
      return { name: 'bun', install, buildAll: "bun run --filter '*' build" };
    }
    default:
      return { name: 'npm', install: locked.npm ? 'npm ci' : 'npm install --no-package-lock', buildAll: NPM_BUILD_ALL };
  }
}

/** Whether a root's build picks members by name, and this one is not among them. */
function leavesOut(build: string, home: string, member: string): boolean {
  const picked = Array.from(
    build.matchAll(/ (?:--filter|-F|-w|--workspace|workspace)[ =]["']?([^\s"']+)/g),
    ([, pick = '']) => pick,
  );
  if (member === home || picked.length === 0 || picked.some((pick) => /[*!{]|\.\.\./.test(pick))) return false;
  const names = [objectAt(join(member, 'package.json'))?.name, wayTo(home, member)];
  return !picked.some((pick) => names.includes(pick.replace(/^\.\//, '')));
}

/** The steps that install the project in `home`, and build those of its `members` that are gated. */
export function nodeProject(root: string, home: string, members: readonly string[]): NodeProject {
  const { name, setUp, install, buildAll } = managerOf(home);
  const script = (folder: string, key: string) => valueAt(objectAt(join(folder, 'package.json')), `/scripts/${key}`);
  const step = (folder: string, run: string): Step => ({ 'working-directory': inFolder(wayTo(root, folder)), run });
  const rootBuild = script(home, 'build');
  const builds = rootBuild
    ? [home, ...members.filter((member) => script(member, 'build') && leavesOut(String(rootBuild), home, member))].map(
        (folder) => step(folder, `${name} run build`),
      )
    : [
        ...(members.some((member) => script(member, 'build')) ? [step(home, buildAll)] : []),
        // plugproof runs no script of the package, and some packages are built only by one that packing would run.
        ...members.flatMap((member) => {
          const key = !script(member, 'build') && ['prepack', 'prepublishOnly'].find((each) => script(member, each));
          return key ? [step(member, `${name} run ${key}`)] : [];
        }),
      ];
  const manifests = [home, ...members].map((folder) => objectAt(join(folder, 'package.json')));
  return {
    needsBun: name === 'bun' || manifests.some((each) => /\bbunx? /.test(JSON.stringify(each?.scripts ?? {}))),
    steps: [...(setUp ? [{ run: setUp }] : []), step(home, install), ...builds],
  };
}
