import { type BinLaunch, PlugproofError } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import type { ReadInput, Reading, Server } from '../../model.ts';
import { baseName } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { expectTypes, quote, requireKey } from '../../shape.ts';
import { registryInputs } from '../server-json/own-package.ts';
import { binNames } from './detect.ts';

const FILE = 'package.json';
const TYPES = { dependencies: 'stringMap', bin: ['string', 'stringMap', 'strings'] } as const;

export function readNpmPackage(input: ReadInput): Reading {
  const log = new Problems([]);
  const root = readJson(log, input.files, FILE, 'reject', ['bom']);
  if (root) checkIdentity(log, root);
  const server = root && binServer(log, root, input);
  return readingOf('npm', log, FILE, root, { servers: server ? [server] : [] });
}

function checkIdentity(log: Problems, root: Field): void {
  expectTypes(log, root, TYPES, 'reject', { nullable: true });
  // A private package is never published, so npm asks nothing of it.
  if (root.get('private').value === true) return;
  requireKey(log, root, 'name', 'string', 'reject');
  requireKey(log, root, 'version', 'string', 'reject');
  const name = root.get('name');
  if (name.text !== undefined && !/^(?:@[\w.~!*'()-]+\/[\w.-]|[A-Za-z0-9-])[\w.~!*'()-]*$/.test(name.text))
    log.add(
      'reject',
      'invalid-name',
      name.at,
      `npm does not accept the name ${quote(name.text)}`,
      'Use lower-case letters, digits and hyphens.',
    );
  const version = root.get('version');
  if (version.text !== undefined && !/^[v=\s]*\d+\.\d+\.\d+(?:-?[\w.-]+)?(?:\+[\w.-]+)?\s*$/.test(version.text))
    log.add(
      'reject',
      'invalid-value',
      version.at,
      `npm does not accept the version ${quote(version.text)}`,
      'Use three numbers, such as 1.0.0.',
    );
}

function binServer(log: Problems, root: Field, input: ReadInput): Server | undefined {
  const names = binNames(root.object ?? {});
  const bins = root.get('bin');
  if (input.bin !== undefined && !names.includes(input.bin)) {
    throw new PlugproofError('usage', `${FILE} has no bin called ${quote(input.bin)}`, {
      hint: `It has: ${names.join(', ')}.`,
    });
  }
  const bin = input.bin ?? npxChoice(root, names);
  const name = bin ?? names.find((other) => other.includes('mcp')) ?? names[0];
  if (name === undefined) return undefined;
  if (bin === undefined) {
    const message = `npx cannot choose among the bins ${names.join(', ')}`;
    log.add(
      'objection',
      'ambiguous-bin',
      bins.keyAt,
      message,
      `Name one after the package. ${quote(name)} is checked; --bin picks another.`,
    );
  }
  const published = registryInputs(input, root.get('name').text ?? '');
  const { variables, ...inputs } = published ?? { args: [], env: {}, variables: [] };
  const launch: BinLaunch<Word> = { kind: 'bin', bin: name, ...inputs };
  return {
    name,
    format: 'npm',
    hosts: [],
    at: (bins.members().find((member) => baseName(member.name) === name) ?? bins).at,
    declared: { args: [], env: {}, headers: {} },
    words: log.rejected ? undefined : launch,
    variables,
  };
}

/** The only bin, or the only file behind several names, or the one that is called like the package. */
function npxChoice(root: Field, names: readonly string[]): string | undefined {
  const files = new Set(
    root
      .get('bin')
      .members()
      .map((member) => member.value),
  );
  if (names.length === 1 || files.size === 1) return names[0];
  return names.find((name) => name === baseName(root.get('name').text ?? ''));
}
