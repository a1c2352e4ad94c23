import { memorySnapshot } from '@plugproof/artifact';
import { AREAS, isObject, type Place, PlugproofError, suggest, toPointer } from '@plugproof/core';
import { type Config, configViolations, createLocator, parseDocument } from '@plugproof/manifest-schema';
import { LOOPBACK_URL } from './options.ts';

interface Fault {
  readonly at: Place;
  readonly message: string;
  readonly suggestion?: string;
}

/** Throws one error that lists every fault with its line. */
export async function parseConfig(file: string, bytes: Uint8Array): Promise<Config> {
  const document = parseDocument(file, bytes);
  if (document.text.trim() === '') return {};
  const faults: Fault[] = document.error
    ? [{ at: document.error.at, message: `not valid JSON: ${document.error.message}` }]
    : [
        ...document.quirks
          .filter(({ kind }) => kind === 'duplicate-key')
          .map(({ at, description }) => ({ at, message: `has ${description}` })),
        ...(await faultsIn(file, document.value)),
      ];
  if (faults.length === 0) return document.value as Config;
  const locate = createLocator(() => [memorySnapshot({ config: bytes }), 'config']);
  const lines = faults.map(({ at, message, suggestion }) => {
    return `${file}:${locate(at).line ?? 1}: ${message}${suggestion ? `; did you mean "${suggestion}"?` : ''}`;
  });
  throw new PlugproofError('config', lines.join('\n'));
}

async function faultsIn(file: string, value: unknown): Promise<Fault[]> {
  if (isObject(value) && typeof value.formatVersion === 'number' && value.formatVersion > 1) {
    return [
      { at: { file, pointer: '/formatVersion' }, message: `format ${value.formatVersion} needs a newer plugproof` },
    ];
  }
  const violations = await configViolations(value);
  if (violations.length > 0)
    return violations.map(({ pointer, message, suggestion }) => ({ at: { file, pointer }, message, suggestion }));
  const { rules = {}, waivers = [], servers = {}, packages = {} } = value as Config;
  const both = Object.entries(servers)
    .filter(([, { command, url }]) => command !== undefined && url !== undefined)
    .map(([name]) => ({
      at: { file, pointer: toPointer('servers', name) },
      message: `the server "${name}" has both a command and a url`,
    }));
  const notLoopback = Object.entries(packages)
    .filter(([, { serves }]) => serves !== undefined && !LOOPBACK_URL.test(serves))
    .map(([glob]) => ({
      at: { file, pointer: toPointer('packages', glob, 'serves') },
      message: '"serves" takes a loopback URL with a port, such as http://localhost:3000/mcp',
    }));
  const named = [
    ...idsIn(rules),
    ...Object.entries(packages).flatMap(([glob, entry]) => idsIn(entry.rules ?? {}, 'packages', glob)),
    ...waivers.flatMap(({ rule }, index) => (rule ? [{ id: rule, pointer: toPointer('waivers', index, 'rule') }] : [])),
  ];
  // Every rule has examples, so they give the ids without the code of the rules that `check` never applies.
  const known = named.length > 0 ? Object.keys((await import('../../data/rule-examples.generated.js')).default) : [];
  const unknown = named
    .filter(({ id }) => !known.includes(id))
    .map(({ id, pointer }) => ({
      at: { file, pointer },
      message: `there is no rule "${id}"`,
      suggestion: suggest(id, known),
    }));
  return [...both, ...notLoopback, ...unknown];
}

const idsIn = (rules: object, ...path: string[]) =>
  Object.keys(rules)
    .filter((id) => !AREAS.some((area) => id === `${area}/*`))
    .map((id) => ({ id, pointer: toPointer(...path, 'rules', id) }));
