import { sha256 } from '@plugproof/core';
import { applyRules, loadLiveRules } from '@plugproof/rules';
import type { Observation } from '@plugproof/runtime-probe';

const description = 'Shows the user a list of words: https://example.com/a_name_of_some_length';
const inputSchema = { type: 'object', properties: { a: { type: 'array', description, items: { type: 'string' } } } };

const SAMPLE: Observation = {
  connected: true,
  transport: 'stdio',
  protocolVersions: [],
  tools: ['a', 'b'].map((name) => ({ name, description, inputSchema })),
  prompts: [],
  resources: [],
  resourceTemplates: [],
  calls: [],
  violations: [],
  scorecard: [],
};

let warmed = false;

/** Loads the live rules and compiles their patterns, in the time that the first server takes to start. */
export function warmUpRules(): void {
  if (warmed) return;
  warmed = true;
  loadLiveRules()
    .then((rules) => {
      applyRules(rules, { probe: SAMPLE }, { path: '.' });
      sha256('');
    })
    // A failure comes up again where the rules are used.
    .catch(() => {});
}
