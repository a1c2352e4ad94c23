import { HOST_IDS, type HostId, type Snapshot } from '@plugproof/core';
import { isFixture } from '../../fixtures.ts';
import { scriptsOf } from '../../hook-scripts.ts';
import { HOSTS } from '../../hosts/index.ts';
import type { ReadInput, Reading, Unjudged } from '../../model.ts';
import { baseName, kindOf, parentOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { startedByFrontmatter } from '../../unjudged.ts';
import { usesLayout } from './detect.ts';
import { IN_PROJECT, type ProjectLayout } from './layout.ts';

/** The folders of hosts that plugproof does not know. */
const OTHER_HOSTS = [
  '.agent',
  '.amazonq',
  '.augment',
  '.continue',
  '.factory',
  '.junie',
  '.kiro',
  '.opencode',
  '.qwen',
  '.roo',
  '.trae',
];

const NOTHING = { format: 'project', hosts: [], servers: [], hooks: [], components: [], problems: [] } as const;

/** A project's own agent files: one reading for each host that has any, and one for what is not judged. */
export async function readProject(input: ReadInput): Promise<Reading[]> {
  const { files, onlyHosts } = input;
  const hosts = onlyHosts ?? HOST_IDS;
  const readings: Reading[] = [];
  for (const host of hosts) {
    const layout = HOSTS[host].project;
    if (layout && usesLayout(files, layout)) readings.push(await readFor(host, layout, input));
  }
  const unjudged = [
    ...hosts.flatMap((host) => (HOSTS[host].project?.unjudged ?? []).map((path) => ({ path, hosts: [host] }))),
    ...(onlyHosts ? [] : OTHER_HOSTS).map((path) => ({ path, hosts: [] })),
  ];
  return [
    ...readings,
    { ...NOTHING, unjudged: [...unjudged.filter(({ path }) => kindOf(files, path)), ...innerSettings(files, hosts)] },
  ];
}

/** The settings of projects within this one, which a host loads when it is started there. */
function innerSettings(files: Snapshot, hosts: readonly HostId[]): Unjudged[] {
  const inner = files.files.filter(({ path }) => path.includes('/.') && !isFixture(parentOf(path)));
  return hosts.flatMap((host) => {
    const endings = (HOSTS[host].project?.judged ?? []).map((file) => `/${file}`);
    const paths = inner.flatMap(({ path }) =>
      endings.flatMap((ending) => {
        const index = `${path}/`.indexOf(`${ending}/`);
        return index < 0 ? [] : path.slice(0, index + ending.length);
      }),
    );
    return Array.from(new Set(paths), (path) => ({ path, hosts: [host] }));
  });
}

async function readFor(host: HostId, layout: ProjectLayout, input: ReadInput): Promise<Reading> {
  const log = new Problems([host]);
  const { hooks = [], components = [], unjudged = [] } = (await layout.read?.(log, input)) ?? {};
  const others = [...unjudged, ...(await startedByFrontmatter(input.files, components))];
  const lines = [...hooks.flatMap(({ command }) => command ?? []), ...others.flatMap(({ commands = [] }) => commands)];
  const scripts = lines.flatMap(({ value }) => scriptsOf(value, IN_PROJECT)).map(({ path }) => path);
  return {
    ...NOTHING,
    hosts: [host],
    hooks: hooks.map((hook) => ({ ...hook, ofProject: true })),
    components,
    problems: log.list,
    unjudged: others,
    scanned: filesOf(input.files, layout, scripts),
  };
}

/** The files that a layout names, with links followed. */
function filesOf(files: Snapshot, layout: ProjectLayout, scripts: readonly string[]): string[] {
  const { memory = [], instructions = [], judged = [], unjudged = [] } = layout;
  const roots = [...instructions, ...judged, ...unjudged].flatMap((path) => files.resolve(path) ?? []);
  const isLoaded = (path: string) =>
    (memory.includes(baseName(path)) && !isFixture(parentOf(path))) ||
    roots.some((root) => path.startsWith(root) && (path === root || path[root.length] === '/'));
  const named = [...files.files.map(({ path }) => path).filter(isLoaded), ...scripts];
  return named.flatMap((path) => files.resolve(path) ?? []);
}
