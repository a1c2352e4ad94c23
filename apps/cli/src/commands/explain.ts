import { explain, type RuleInfo, toJson } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { PLAIN_FORMAT } from '../options.ts';

export default defineCommand({
  usage: 'explain [RULE|AREA]',
  positionals: [0, 1],
  options: PLAIN_FORMAT,
  examples: ['plugproof explain', 'plugproof explain metadata/version-mismatch', 'plugproof explain security'],
  async run({ flags, positionals: [rule] }, terminal) {
    const rules = await explain({ rule });
    const [only] = rules;
    terminal.out(flags.format === 'json' ? toJson(rules) : only && rules.length === 1 ? whole(only) : list(rules));
    return 0;
  },
});

type Explanation = Awaited<ReturnType<typeof explain>>[number];

function whole({ id, severity, summary, why, fix, examples }: Explanation): string {
  const shown = examples
    ? [example('Fails', examples.failing), example('Passes', examples.passing), examples.note]
    : [];
  return `${[`${id} (${severity})\n${summary}.`, `Why: ${why}`, `Fix: ${fix}`, ...shown].filter(Boolean).join('\n\n')}\n`;
}

const example = (heading: string, parts: NonNullable<Explanation['examples']>['failing']): string =>
  [`${heading}:`, ...parts.map(({ label, text }) => `  ${label}\n${text.replace(/^(?=.)/gm, '    ')}`)].join('\n');

function list(rules: readonly RuleInfo[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  return rules.map(({ id, severity, summary }) => `${id.padEnd(width)}  ${severity.padEnd(7)}  ${summary}\n`).join('');
}
