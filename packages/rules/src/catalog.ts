import type { Area } from '@plugproof/core';
import { platformRules } from './compatibility/static.ts';
import { dependenciesRules } from './dependencies/index.ts';
import { hooksRules } from './hooks/index.ts';
import { imageRules } from './images/index.ts';
import { manifestRules } from './manifest/index.ts';
import { metadataRules } from './metadata/index.ts';
import { packagingRules } from './packaging/index.ts';
import type { Rule } from './rule.ts';
import { securityRules } from './security/index.ts';
import { settingsRules } from './settings/index.ts';

/** The areas that `check` judges from files alone. `compatibility` is then derived from their findings. */
export const STATIC_AREAS: readonly Area[] = ['manifest', 'metadata', 'packaging', 'security', 'dependencies'];

export const staticRules: readonly Rule[] = [
  ...manifestRules,
  ...metadataRules,
  ...packagingRules,
  ...securityRules,
  ...dependenciesRules,
  ...platformRules,
  ...hooksRules,
  ...imageRules,
  ...settingsRules,
];

/** The rules about a server that was run. `check` never loads them. */
export const loadLiveRules = async (): Promise<readonly Rule[]> => (await import('./live.ts')).liveRules;

export const loadChangeRules = async (): Promise<readonly Rule[]> => (await import('./changes/index.ts')).changesRules;

export const loadAllRules = async (): Promise<readonly Rule[]> => [
  ...staticRules,
  ...(await loadLiveRules()),
  ...(await loadChangeRules()),
];
