import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isObject } from '@plugproof/core';
import type { Ecosystem } from '../ecosystem.ts';
import { objectIn } from './manifest.ts';

/** What talks to the registry is imported late, because it needs npm-package-arg and semver. */
export const npm = {
  id: 'npm',
  format: 'npm',
  open: async (spec, io) => (await import('./fetch.ts')).openFromRegistry(spec, io),
  install: async (input, io, platform) => (await import('./stage.ts')).install(input, { ...io, platform }),
  installFromLock: async (code, place, io, platform) =>
    (await import('./stage.ts')).installFromLock(code, place, { ...io, platform }),
  installSteps: async (staged) => (await import('./scripts.ts')).installSteps(staged),
  releases: async (staged) => (await import('./releases.ts')).releasesOf(staged),
  otherRegistry: async (files, io) => (await import('./other-registry.ts')).otherRegistry(files, io),
  advisories: async (input, io) => (await import('./advisories.ts')).lookUpAdvisories(input, io),

  specsOf(files) {
    const { name, version } = objectIn(files, 'package.json') ?? {};
    return typeof name === 'string' ? [name, `${name}@${version}`, `${name}@latest`] : [];
  },

  localBin(folder, { packages: [first], starts }) {
    const path = first && starts && join(folder, 'node_modules/.bin', starts.bin ?? first.spec);
    return path && existsSync(path) ? path : undefined;
  },

  binInPlace(files, bin) {
    const bins = objectIn(files, 'package.json')?.bin;
    const file = isObject(bins) ? bins[bin] : bins;
    if (typeof file !== 'string') return undefined;
    // A fresh build has no execute bit until npm links it.
    return { ...(/\.[cm]?js$/.test(file) && { interpreter: 'node' }), file: file.replace(/^\.\//, '') };
  },

  hasDependencies(files) {
    const { dependencies, optionalDependencies } = objectIn(files, 'package.json') ?? {};
    return [dependencies, optionalDependencies].some((list) => isObject(list) && Object.keys(list).length > 0);
  },
} satisfies Ecosystem;
