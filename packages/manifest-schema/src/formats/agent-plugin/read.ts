import type { HostId } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { readCodexExtension } from '../../hosts/codex/agent-plugin.ts';
import { agentPluginSkills } from '../../hosts/codex/skills.ts';
import { readJson } from '../../json-file.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { reportViolation } from '../../schema/report.ts';
import { loadSkills } from '../skills/load.ts';
import { type SkillProfile, UNOBSERVED } from '../skills/profile.ts';
import { readServers } from './servers.ts';
import { type SpecOptions, specViolations } from './spec.ts';
import { manifest } from './validate.generated.js';

const FILE = 'plugin.json';

export async function readAgentPlugin(input: ReadInput): Promise<Reading | []> {
  if (isOnlyForCopilot(input)) return [];
  // Cursor has a manifest of its own to go by, where there is one. Codex prefers this one.
  const hosts: HostId[] = input.formats.includes('cursor') ? ['codex'] : ['codex', 'cursor'];
  const log = new Problems(hosts);
  const root = readJson(log, input.files, FILE, 'reject');
  if (root) checkManifest(log, root);
  checkLeftovers(log, input);
  const skillsFor = (host: HostId, profile: SkillProfile) =>
    hosts.includes(host) ? loadSkills(new Problems([host], log.list), input, ['skills'], profile) : [];
  return readingOf('agent-plugin', log, FILE, root, {
    servers: readServers(log, input),
    hooks: root ? readCodexExtension(new Problems(['codex'], log.list), input, root) : [],
    components: [...(await skillsFor('codex', agentPluginSkills)), ...(await skillsFor('cursor', UNOBSERVED))],
  });
}

/** The standard names no host, so a plugin that Copilot alone lists is judged for Copilot alone. */
const isOnlyForCopilot = ({ formats, listings, onlyHosts }: ReadInput): boolean =>
  !onlyHosts &&
  listings.some(({ format }) => format === 'copilot-cli-marketplace') &&
  !formats.some((format) => format === 'codex' || format === 'cursor');

export function checkManifest(log: Problems, root: Field, options?: SpecOptions): void {
  for (const violation of specViolations(manifest, root, options)) {
    const { kind, pointer } = violation;
    // The specification tells hosts to pass over these, although its schema fails them.
    const tolerated = (kind === 'unknown-key' && pointer.lastIndexOf('/') === 0) || pointer.startsWith('/extensions');
    const fix =
      kind === 'unknown-key' && tolerated
        ? 'Move it under "extensions". Skills and servers have fixed places.'
        : undefined;
    reportViolation(log, FILE, violation, tolerated ? 'objection' : 'reject', fix);
  }
}

/** A file of the older layout, which a root manifest switches off. */
function checkLeftovers(log: Problems, { files, formats }: ReadInput): void {
  if (!kindOf(files, '.mcp.json') || kindOf(files, 'mcp.json')) return;
  const message = 'beside an Agent Plugins manifest, the servers in .mcp.json are not loaded';
  const meantForOthers = formats.includes('claude-code') && !formats.includes('codex');
  log.add(
    meantForOthers ? 'objection' : 'skip',
    'ignored-field',
    { file: '.mcp.json', line: 1 },
    message,
    'Declare them in mcp.json too.',
  );
}
