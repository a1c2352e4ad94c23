// Every rule has a failing and a passing example. The tests run them, and `npm run generate` copies what they show to
// `explain` and the rule reference. `kinds/` has one function for each way of running an example.
import { behaviour } from './behaviour.ts';
import { changes } from './changes.ts';
import { compatibility } from './compatibility.ts';
import { dependencies } from './dependencies.ts';
import { hookRuns, hookSecurity } from './hook-runs.ts';
import { hooks } from './hooks.ts';
import { images } from './images.ts';
import { manifests } from './manifest.ts';
import { metadata } from './metadata.ts';
import { packaging } from './packaging.ts';
import { protocol } from './protocol.ts';
import { security } from './security.ts';
import { starting } from './starting.ts';

const AREAS = {
  manifest: manifests,
  metadata,
  packaging,
  security: { ...security, ...hookSecurity },
  dependencies,
  compatibility,
  protocol,
  hooks: { ...hooks, ...hookRuns },
  behaviour,
  changes,
};

export const EXAMPLES = {
  ...Object.fromEntries(
    Object.entries(AREAS).flatMap(([area, examples]) =>
      Object.entries(examples).map(([name, example]) => [`${area}/${name}`, example]),
    ),
  ),
  ...starting,
  ...images,
};

/** What a reader sees of each example, by the id of its rule. */
export const SHOWN_EXAMPLES = Object.fromEntries(
  Object.entries(EXAMPLES).map(([id, { note, failing, passing }]) => [
    id,
    { note, failing: failing.parts, passing: passing.parts },
  ]),
);
