import { isObject, type Place, toPointer, valueAt } from '@plugproof/core';
import { distInfoIn, readHeaders } from '@plugproof/core/internal';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { shipsFolder } from '@plugproof/manifest-schema/internal';
import { fetchedDependencies } from '../packaging/npm-package.ts';
import { listOf, objectOf } from '../values.ts';

/** A dependency that users install, from package.json, pyproject.toml or a wheel's metadata. */
export interface Requirement {
  readonly name: string;
  readonly specifier: string;
  readonly at: Place;
  readonly ecosystem: 'npm' | 'python';
  /** `remote`: git or a URL. `open`: a lower bound alone. `any`: no bound at all, or a tag. */
  readonly reach: 'bounded' | 'open' | 'any' | 'remote';
  readonly isSdk: boolean;
  readonly isPeer?: boolean;
}

const NPM_SDK = /^(?:@modelcontextprotocol\/(?:sdk|server|client|core|node|express|hono)|fastmcp|mcp-framework)$/;
const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'bun.lock', 'bun.lockb', 'pnpm-lock.yaml', 'yarn.lock'];

/** Whether package.json goes to users. Beside a marketplace or a registry entry, it is only the repository's. */
export const shipsPackageJson = (target: Target): boolean =>
  target.packageJson !== undefined && (target.packed !== undefined || target.formats.some(shipsFolder));

export const requirementsOf = (target: Target): Requirement[] => [...ofNpm(target), ...ofPython(target)];

function ofNpm(target: Target): Requirement[] {
  if (!shipsPackageJson(target)) return [];
  // npm publishes no lockfile, and from version 12 reads no shrinkwrap. A plugin's folder takes its own along, and a bundle its modules.
  const locked =
    !target.packed && (target.formats.includes('mcpb') || LOCKFILES.some((file) => target.files.entry(file)));
  return fetchedDependencies(target).map(({ name, specifier, field, at }) => {
    const written = npmReach(specifier);
    const reach = locked && written !== 'remote' ? 'bounded' : written;
    const isPeer = field === 'peerDependencies';
    return { name, specifier, at, ecosystem: 'npm', reach, isSdk: NPM_SDK.test(name), isPeer };
  });
}

function npmReach(specifier: string): Requirement['reach'] {
  if (/^(?:git\b|github:|gitlab:|bitbucket:|gist:|https?:|[\w-][\w.-]*\/[\w.-]+(?:#|$))/i.test(specifier))
    return 'remote';
  const range = specifier.replace(/^npm:@?[^@]+@?/, '');
  if (/[:/]/.test(range)) return 'bounded';
  const choices = range.split('||').map((choice) => choice.trim());
  if (choices.some((choice) => /^(?:[*xX](?:\.[*xX])*|(?!v\d)[a-z][\w.-]*|)$/i.test(choice))) return 'any';
  return choices.some((choice) => /^>=?\s*v?[\w.+*-]+$/.test(choice)) ? 'open' : 'bounded';
}

function ofPython({ readings, files }: Target): Requirement[] {
  const reading = readings.find(({ format }) => format === 'python');
  const info = reading && distInfoIn(files.list(''));
  if (info) {
    const file = `${info}/METADATA`;
    const lines = readHeaders(textOf(files, file) ?? '')('requires-dist');
    return lines.filter((line) => !/\bextra *==/.test(line)).flatMap((line) => fromLine(line, { file }));
  }
  const project = reading?.manifest?.value;
  if (!project) return [];
  const inProject = (...path: (string | number)[]) => ({ file: 'pyproject.toml', pointer: toPointer(...path) });
  const standard = listOf(valueAt(project, '/project/dependencies')).flatMap((line, index) =>
    fromLine(line, inProject('project', 'dependencies', index)),
  );
  const poetry = Object.entries(objectOf(valueAt(project, '/tool/poetry/dependencies'))).flatMap(([name, value]) => {
    const source = isObject(value) ? (value.git ?? value.url) : undefined;
    const specifier = typeof source === 'string' ? `@ ${source}` : isObject(value) ? value.version : value;
    const wanted = name !== 'python' && typeof specifier === 'string' && standard.length === 0;
    return wanted ? [python(name, specifier, inProject('tool', 'poetry', 'dependencies', name))] : [];
  });
  return [...standard, ...poetry];
}

function fromLine(line: unknown, at: Place): Requirement[] {
  const [, name, specifier = ''] =
    /^\s*([\w.-]+)\s*(?:\[[^\]]*\])?([^;]*)/.exec(typeof line === 'string' ? line : '') ?? [];
  return name ? [python(name, specifier.replace(/[()]/g, '').trim(), at)] : [];
}

function python(name: string, specifier: string, at: Place): Requirement {
  const capped = /<|==|~|\^|^\d/.test(specifier) ? 'bounded' : /^\*?$/.test(specifier) ? 'any' : 'open';
  const reach = specifier.startsWith('@') ? 'remote' : capped;
  return { name, specifier, at, ecosystem: 'python', reach, isSdk: /^(?:fast)?mcp$/i.test(name) };
}
