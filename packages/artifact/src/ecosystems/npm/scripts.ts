// Which scripts npm runs after unpacking, and in what order. See rebuild.js and optional-set.js in @npmcli/arborist.

import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { INSTALL_SCRIPTS, isObject, type JsonObject } from '@plugproof/core';
import type { InstalledPackage, Staged } from '../../types.ts';
import type { BinLink, InstallScript, InstallStep } from '../ecosystem.ts';
import { reachable, requiredEdges } from './installed-graph.ts';
import { binsOf, objectAt, textOrEmpty } from './manifest.ts';
import { scriptCommand } from './script-command.ts';

const BUILDS = /gyp|prebuild|cmake|\b(?:make|cargo|neon|napi|build)\b/;

/** Programs that only a dependency brings, so that no user's machine has them either. */
const FROM_NPM =
  /^(?:tsc|tsx|ts-node|tsup|husky|patch-package|rimraf|shx|cross-env|run-[sp]|npm-run-all|esbuild|webpack|rollup|vite|babel|prisma|playwright|lefthook|simple-git-hooks|is-ci|opencollective(?:-postinstall)?|prebuild-install|node-pre-gyp|node-gyp-build)$/;

/** All `preinstall` scripts, the links of the bins that those may have made, all `install` and then all `postinstall`. */
export function installSteps({ root, mounts: [modules = root], packages = [] }: Staged): InstallStep[] {
  const depthOf = ({ folder }: InstalledPackage) => folder.split(`${sep}node_modules${sep}`).length;
  const inOrder = packages.toSorted((a, b) => depthOf(a) - depthOf(b) || a.folder.localeCompare(b.folder, 'en'));
  const scripts = inOrder
    .filter(({ locked }) => locked.hasInstallScript)
    .flatMap((each) => scriptsOf(each, { root, project: dirname(modules), packages }));
  const at = (event: string) => scripts.filter((script) => script.event === event);
  const links = at('preinstall').length > 0 ? inOrder.flatMap(missingBins) : [];
  return [...at('preinstall'), ...(links.length > 0 ? [{ links }] : []), ...at('install'), ...at('postinstall')];
}

function scriptsOf(
  installed: InstalledPackage,
  { root, project, packages }: { root: string; project: string; packages: readonly InstalledPackage[] },
): InstallScript[] {
  const { name, version, folder, locked } = installed;
  const manifest = objectAt(join(folder, 'package.json')) ?? {};
  const hasGypFile = existsSync(join(folder, 'binding.gyp'));
  const { devDependencies, engines } = manifest;
  return commandsOf(manifest, hasGypFile).map(([event, command]) => ({
    package: name,
    version,
    folder,
    own: folder === root,
    event,
    command,
    mayCompile: hasGypFile || BUILDS.test(command),
    removedOnFailure: locked.optional ? dependentFolders(installed, packages) : undefined,
    shouldBring: (program) => FROM_NPM.test(program) || (isObject(devDependencies) && program in devDependencies),
    node: (isObject(engines) && textOrEmpty(engines.node)) || undefined,
    commandIn: scriptCommand(installed, manifest, { event, command, project }),
  }));
}

function commandsOf({ scripts, gypfile }: JsonObject, hasGypFile: boolean): [event: string, command: string][] {
  const declared = (event: string) => (isObject(scripts) ? textOrEmpty(scripts[event]) : '');
  const implied = hasGypFile && gypfile !== false && !declared('preinstall') ? 'node-gyp rebuild' : '';
  return INSTALL_SCRIPTS.flatMap((event) => {
    const command = declared(event) || (event === 'install' && implied);
    return command ? [[event, command]] : [];
  });
}

/** An optional package, and those that cannot do without it. */
function dependentFolders(failed: InstalledPackage, packages: readonly InstalledPackage[]): string[] {
  const dependents = requiredEdges(packages).map(({ from, to }) => [to, from] as const);
  return Array.from(reachable(failed, dependents), ({ folder }) => folder);
}

/** npm links no bin whose file is not there. */
function missingBins({ name, folder, locked }: InstalledPackage): BinLink[] {
  const bins = join(folder.slice(0, folder.lastIndexOf(`${sep}node_modules${sep}`)), 'node_modules/.bin');
  return [...binsOf({ ...locked, name })]
    .filter(([bin, file]) => !/^\.*$/.test(bin) && !existsSync(join(folder, file)))
    .map(([bin, file]) => ({ link: join(bins, bin), text: relative(bins, join(folder, file)) }));
}
