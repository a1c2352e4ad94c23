import type { Target } from '@plugproof/manifest-schema';
import { defineRule } from '../rule.ts';
import { objectOf } from '../values.ts';
import { graphsOf } from './code/graph.ts';
import { fetchedDependencies, isPrivate, jsonIn, shippedManifest } from './npm-package.ts';

/** What the official SDK brings along, and servers often lean on. */
const WITH_SDK =
  /^(?:zod|zod-to-json-schema|express|express-rate-limit|cors|ajv|ajv-formats|hono|@hono\/node-server|jose|cross-spawn|eventsource|eventsource-parser|raw-body|content-type|body-parser|pkce-challenge|debug|ms|qs|which|cookie|mime-types|iconv-lite|@modelcontextprotocol\/core)$/;

export const undeclaredImport = defineRule({
  id: 'packaging/undeclared-import',
  severity: 'error',
  summary: 'Code imports a package that is not among its dependencies',
  why: "The checkout has the package, and a user's install does not. Where another dependency may bring it along, this is a warning: it then works until that one changes, and not under a strict package manager.",
  fix: 'Add it to "dependencies" in package.json.',
  needs: ['target'],
  *check({ target }) {
    // A private package runs from its checkout, which has all of its dependencies.
    if (isPrivate(target)) return;
    const manifest = shippedManifest(target);
    const lists = (field: string, name: string) => Object.hasOwn(objectOf(manifest[field]), name);
    const seen = new Set<string>();
    const imported = graphsOf(target).flatMap(({ started: { by, severity }, modules }) =>
      by === 'npm' ? modules.map((module) => ({ ...module, severity })) : [],
    );
    for (const { name, at, severity } of imported) {
      if (seen.has(name) || at.file.startsWith('node_modules/')) continue;
      seen.add(name);
      if (['dependencies', 'optionalDependencies', 'peerDependencies'].some((field) => lists(field, name))) continue;
      const devOnly = lists('devDependencies', name);
      // When that is unknown, a published package gets only a warning, since its users have probably run it.
      const absent = isAbsent(target, name) ?? (devOnly && target.origin === 'folder');
      yield {
        message: `${at.file} imports ${name}, which is ${devOnly ? 'only in "devDependencies"' : 'not in "dependencies"'}`,
        at,
        key: name,
        severity: absent ? severity : 'warning',
        fix: `${devOnly ? 'Move' : 'Add'} ${name} to "dependencies" in package.json.`,
      };
    }
  },
});

/** Whether no other dependency brings the package along. Undefined when that is not known. */
function isAbsent(target: Target, name: string): boolean | undefined {
  const others = fetchedDependencies(target).map((dependency) => dependency.name);
  if (others.length === 0) return true;
  const locked = objectOf(jsonIn(target.files, 'package-lock.json')?.packages);
  if (others.every((other) => locked[`node_modules/${other}`])) {
    const entry = locked[`node_modules/${name}`];
    return !entry || objectOf(entry).dev === true;
  }
  const isOfficial = (other: string) => /^@modelcontextprotocol\/(?:sdk|server)$/.test(other);
  if (WITH_SDK.test(name) && others.some((other) => /mcp|modelcontextprotocol/.test(other))) return false;
  return others.every((other) => other === 'zod' || isOfficial(other)) && !WITH_SDK.test(name) ? true : undefined;
}
