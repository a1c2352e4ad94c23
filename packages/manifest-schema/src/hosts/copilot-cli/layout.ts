import type { HostId, Snapshot } from '@plugproof/core';
import { readDocument } from '../../document.ts';
import { peekJson } from '../../json-file.ts';
import type { Problem, ReadInput, Reading } from '../../model.ts';
import { inside, joinPath, kindOf, namesIn } from '../../paths.ts';

/** VS Code takes the same plugins and marketplaces. */
export const COPILOT_HOSTS = ['copilot-cli', 'vscode'] as const;

/** Copilot CLI takes the first of these that is there. An Agent Plugins manifest comes before them all. */
export const MANIFESTS = [
  '.plugin/plugin.json',
  'plugin.json',
  '.github/plugin/plugin.json',
  '.claude-plugin/plugin.json',
];

/** Where an Agent Plugin keeps what is for Copilot alone. */
export const OWN_FOLDER = 'com.github.copilot';

/** Whether a folder is made for Copilot. `.plugin` and a manifest at the root are meant for other tools too. */
export function isCopilotPlugin(tree: Snapshot, dir: string): boolean {
  const has = (path: string) => kindOf(tree, joinPath(dir, path)) !== undefined;
  if (has('.github/plugin/plugin.json') || has(OWN_FOLDER)) return true;
  if (namesIn(tree, dir).some((name) => /^\.\w+-plugin$/.test(name) && has(`${name}/plugin.json`))) return false;
  return (
    has('.plugin/plugin.json') || namesIn(tree, joinPath(dir, 'agents')).some((name) => name.endsWith('.agent.md'))
  );
}

/** Other tools have a `marketplace.json` too, so one in no dot folder must list a plugin that is made for Copilot. */
export function isCopilotMarketplace(tree: Snapshot, dir: string): boolean {
  if (['.github/plugin', '.plugin'].some((folder) => kindOf(tree, joinPath(dir, `${folder}/marketplace.json`))))
    return true;
  return peekJson(tree, joinPath(dir, 'marketplace.json'))
    .get('plugins')
    .items()
    .flatMap((entry) => inside(entry.get('source').text ?? '/', dir) ?? [])
    .some((folder) => isCopilotPlugin(tree, folder));
}

const STOPS_ANY_LOADER: readonly Problem['kind'][] = ['missing-file', 'not-shipped', 'file-case', 'no-manifest'];

/**
 * Adds VS Code to what was read for Copilot CLI. Its loader has not been observed, so it shares only the faults that
 * no loader could get past, and the hooks only when it was named.
 */
export function withVsCode(reading: Reading, { files, onlyHosts }: ReadInput): Reading {
  const share = <T extends { readonly hosts: readonly HostId[] }>(item: T): T => ({ ...item, hosts: COPILOT_HOSTS });
  const isCommon = ({ kind, at }: Problem) =>
    STOPS_ANY_LOADER.includes(kind) || (kind === 'invalid-json' && readDocument(files, at.file)?.error);
  return {
    ...share(reading),
    servers: reading.servers.map(share),
    components: reading.components.map(share),
    hooks: onlyHosts?.includes('vscode') ? reading.hooks.map(share) : reading.hooks,
    problems: reading.problems.map((problem) => (isCommon(problem) ? share(problem) : problem)),
  };
}
