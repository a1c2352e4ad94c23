import { truncate } from '@plugproof/core';
import { normalName, type PythonRequirement, parseRequirement } from '@plugproof/core/internal';
import type { StagingFailure } from '../../types.ts';

/** What a wheel, a source archive or a project says of itself. */
export interface Distribution {
  readonly name: string;
  readonly version?: string;
  readonly requires: readonly string[];
  readonly requiresPython?: string;
  /** The extras that are wanted of it. */
  readonly extras?: readonly string[];
}

/** Markers that hold always and never. */
const ALWAYS = 'python_version >= "0"';
export const NEVER = 'python_version < "0"';
const EXTRA = /\bextra *== *["']([^"']*)["']|["']([^"']*)["'] *== *extra\b/g;

/** uvx also takes `NAME@VERSION` and `NAME@latest`. */
export const fromLauncherSpec = (spec: string): string =>
  spec.replace(/@latest$/, '').replace(/^([^@]+)@(?=v?\d[\w.!+*-]*$)/, '$1==');

const spell = ({ name, extras, specifier, marker }: PythonRequirement): string =>
  `${name}${extras.length > 0 ? `[${extras.join()}]` : ''}${specifier}${marker ? ` ; ${marker}` : ''}`;

/**
 * The lines that uv may be given for a distribution's requirements. uv is never shown the distribution itself while it
 * resolves, since it would fetch any URL that a local wheel names.
 */
export function requirementLines({ name, requires, extras = [] }: Distribution): string[] | StagingFailure {
  const wanted = new Set(extras);
  const lines: string[] = [];
  for (const text of requires) {
    const requirement = parseRequirement(text);
    const named = Array.from(text.matchAll(EXTRA), ([, left, right]) => normalName(left ?? right ?? ''));
    if (named.length > 0 && !named.some((extra) => wanted.has(extra))) continue;
    if (!requirement || requirement.url) {
      const shown = truncate(text.replace(/(?<=:\/\/)[^\s/]*@/, ''), 100);
      const reason = `${shown} is not a package of your Python index, and plugproof fetches no URL, path or repository`;
      return { status: 'unsupported', code: 'not-in-registry', reason };
    }
    // An extra may be a list of the package's other extras.
    const more = normalName(requirement.name) === normalName(name) ? requirement.extras : [];
    if (more.some((extra) => !wanted.has(extra)))
      return requirementLines({ name, requires, extras: [...wanted, ...more] });
    const marker = requirement.marker?.replace(EXTRA, (_, left, right) =>
      wanted.has(normalName(left ?? right)) ? ALWAYS : NEVER,
    );
    lines.push(spell({ ...requirement, marker }));
  }
  return lines;
}
