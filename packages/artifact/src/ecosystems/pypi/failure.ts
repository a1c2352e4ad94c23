// uv has no codes for its failures, so this file alone reads its words.
import { truncate } from '@plugproof/core';
import { normalName } from '@plugproof/core/internal';
import { broken } from '../../stage/staging.ts';
import type { StagingFailure } from '../../types.ts';

/** Every mirror of the public index has these. */
const WELL_KNOWN = /^(?:mcp|fastmcp|hatchling|setuptools|wheel|editables|uv-build|flit-core|poetry-core|pdm-backend)$/;
const LACKS_HERE =
  /no (?:usable )?wheels|(?:requires|depends? on) Python ?[<>=]|network was disabled|exclude.newer|index lookups were disabled|provided package locations|--index-strategy/;

/** The ranges of Python with which resolving might succeed, best first. */
export function pythonsWanted(stderr: string): string[] {
  const range = /(?:requires|depends? on) Python ?((?:[<>=!~]=?[\d.*]*[\d*](?:, ?(?=[<>=!~]))?)+)/.exec(stderr)?.[1];
  const tags = /following Python \w+ tags?: (.*)/.exec(stderr)?.[1] ?? '';
  const minors = Array.from(tags.matchAll(/`cp3(\d+)`/g), ([, minor]) => `==3.${minor}.*`);
  return range ? [range.replaceAll(' ', '')] : minors.reverse();
}

/** A package that has no wheel for this machine, and the ranges of it that uv would have taken. */
export function lacksWheel(stderr: string): { name: string; specifiers: string[] } | undefined {
  const name = /Wheels are required for `([\w.-]+)`/.exec(stderr)?.[1];
  if (!name) return undefined;
  const refused = [...stderr.matchAll(/ ([\w.-]+)([<>=!][^ ]*)? ha(?:s|ve) no usable wheels/g)];
  const specifiers = refused.flatMap(([, other, range = '']) => (other === name ? range : []));
  return { name, specifiers: specifiers.length > 0 ? specifiers : [''] };
}

/** Whether users could not install it either, or only this machine cannot. */
export function stagingFailure(stderr: string): StagingFailure {
  const refusal = /\((40[13] [\w ]+)\)/.exec(stderr)?.[1];
  if (refusal)
    return {
      status: 'unsupported',
      reason: `your Python index answered ${refusal}; check its login in your uv or pip settings`,
    };
  const lines = stderr
    .replace(/^warning:.*/gm, '')
    .split('\n')
    .flatMap((line) => line.replace(/^[\s×╰├│─▶]*(?:error:|cause:)? */, '') || []);
  const isUnsolvable = /No solution found/.test(stderr);
  const [, absent] = /([\w.-]+)(?:\[[^\]]*\])? was not found in the package registry/.exec(stderr) ?? [];
  const [, release] = /there (?:is|are) no versions? of ([^\s,]+)/.exec(stderr) ?? [];
  if (!isUnsolvable || LACKS_HERE.test(stderr)) {
    const said = isUnsolvable ? (lines[1] ?? '').replace(/^Because |, we can conclude.*/g, '') : lines.join(': ');
    return { status: 'unsupported', reason: `uv cannot install it here: ${truncate(said, 300)}` };
  }
  if (absent && WELL_KNOWN.test(normalName(absent))) {
    const reason = `your Python index has no ${absent}; check the index's URL in your uv or pip settings`;
    return { status: 'unsupported', code: 'no-such-release', reason };
  }
  const missing = absent ?? release;
  if (!missing) return broken('peer-conflict', 'no versions satisfy all its requirements', lines.slice(1, 7));
  return { ...broken('no-such-release', `the Python index has no ${missing}`), specs: [missing] };
}
