import { explain } from '@plugproof/api';
import { AREAS, areaOf, type RuleInfo } from '@plugproof/core';
import { COMMANDS } from '../apps/cli/src/commands.ts';
import type { RuleExamples } from '../packages/api/data/rule-examples.generated.js';
import schema from '../packages/manifest-schema/src/config/schema.ts';
import { reportSchema } from '../packages/report/src/saved/schema.ts';
import { SHOWN_EXAMPLES } from '../packages/rules/test/examples/index.ts';
import { MAIN_ENTRIES, readModules } from './modules.ts';

const NOTICE = '<!-- Written by `npm run generate`. Edit the source, not this page. -->';

/** Outside code spans, a tag or an asterisk in a rule's text must stay text. */
const prose = (text: string) =>
  text.replace(/(`[^`]*`)|[<*|]/g, (char, code) => code?.replaceAll('|', '\\|') ?? `\\${char}`);

const example = (heading: string, parts: RuleExamples['failing']) =>
  parts.map(({ label, language, text }, index) => {
    const caption = /^\S*[./]\S+$/.test(label) ? `\`${label}\`` : prose(label);
    return `${index === 0 ? `**${heading}.** ` : ''}${caption}:\n\n\`\`\`${language}\n${text}\n\`\`\``;
  });

function ruleEntry({ id, severity, summary, why, fix }: RuleInfo): string {
  const examples = SHOWN_EXAMPLES[id];
  if (!examples) throw new Error(`${id} has no example in packages/rules/test/examples`);
  const paragraphs = [
    `### ${id}`,
    `${prose(summary)}.`,
    `- **Severity:** ${severity}\n- **Why:** ${prose(why)}\n- **Fix:** ${prose(fix)}`,
    ...example('Fails', examples.failing),
    ...example('Passes', examples.passing),
    ...(examples.note ? [prose(examples.note)] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

const examplesModule =
  () => `// biome-ignore-all format: written by \`npm run generate\` from packages/rules/test/examples
export default {
${Object.entries(SHOWN_EXAMPLES)
  .map(([id, examples]) => `  "${id}": ${JSON.stringify(examples)},\n`)
  .join('')}};
`;

async function rulesPage(): Promise<string> {
  const rules = await explain();
  const sections = AREAS.map((area) => {
    const entries = rules.filter(({ id }) => areaOf(id) === area).map(ruleEntry);
    return `## ${area}\n\n${entries.join('\n')}`;
  });
  return `# Rules

${NOTICE}

An **error** means that a host would reject the package or drop a part of it, that the server does not work, or that there is a
concrete security fault. A **warning** means that a directory or a specification objects, or that something needs a look. A **note**
is advice. The severity below is a rule's usual one; a finding can have another where the case is milder or worse.
\`plugproof explain RULE\` prints an entry, and the [configuration](configuration.md) can change or waive one.

The tests run every example. An example shows only the part of a file or message that matters, and \`…\` marks text that is left out.
In a server's code, \`fs\`, \`os\` and \`cp\` are Node's \`fs\`, \`os\` and \`child_process\` modules.

${AREAS.map((area) => `[${area}](#${area})`).join(' · ')}

${sections.join('\n')}`;
}

async function commandsPage(): Promise<string> {
  const sections = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, { summary, load }]) => {
      const { usage, options, examples } = (await load()).default;
      const rows = Object.entries(options).map(
        ([flag, { value, help, choices }]) =>
          `| \`--${flag}${value ? ` ${value}` : ''}\` | ${prose(help)}${choices ? `: ${choices.join(', ')}` : ''} |`,
      );
      return `## ${name}\n\n${summary}.\n\n\`\`\`sh\nplugproof ${usage}\n\n${examples.join('\n')}\n\`\`\`\n\n| Option | Meaning |\n|---|---|\n${rows.join('\n')}\n`;
    }),
  );
  return `# Commands

${NOTICE}

To see a command's options in the terminal, add \`--help\`, as in \`plugproof gate --help\`. This page has the same text for every command.
[Targets](targets.md) says what a \`TARGET\` can be.

Results go to stdout and progress to stderr. Colour and live progress appear on a terminal only; \`NO_COLOR\` turns colour off.

## Exit codes

| Exit | [Verdict](reports.md#the-verdict) | Meaning |
|---|---|---|
| 0 | \`pass\` | Success. \`plan\` exits 0 also when its plan needs approval |
| 1 | \`fail\` | The target or an expectation failed, evidence or a log did not verify, \`sync\` found drift, or a file could not be written |
| 2 | | Bad input: arguments, configuration, request, a broken file to \`sync\`, a damaged archive, or no package found |
| 3 | \`refused\` | Policy denied a server, approval is missing or stale, a locked server is not as accepted, a tool is not allowed, a tree may not be signed, or an import was refused |
| 4 | \`incomplete\` | Something that was asked for could not be done: a check, a fetch, a step of \`run\`. Or an audit log ends early |
| 70 | | A bug in plugproof |
| 130 | | Interrupted |

Where several apply, the first of 2, 1, 3 and 4 is used. The output format never changes the code.

${sections.join('\n')}`;
}

/** The types and values of each main entry. */
function exportsSnapshot(): string {
  const { checker, moduleOf } = readModules(Object.values(MAIN_ENTRIES));
  const lines = Object.entries(MAIN_ENTRIES).flatMap(([folder, entry]) =>
    checker
      .getExportsOfModule(moduleOf(entry))
      .map(({ name }) => `@plugproof/${folder} ${name}`)
      .sort(),
  );
  return `${lines.join('\n')}\n`;
}

/** Every committed file that derives from the source, by its path. */
export const generatedFiles = async (): Promise<Record<string, string>> => ({
  'docs/rules.md': await rulesPage(),
  'packages/api/data/rule-examples.generated.js': examplesModule(),
  'docs/commands.md': await commandsPage(),
  'schemas/plugproof.config.schema.json': `${JSON.stringify(schema, null, 2)}\n`,
  'schemas/plugproof.report.schema.json': `${JSON.stringify(reportSchema, null, 2)}\n`,
  'test/exports.snapshot.txt': exportsSnapshot(),
});
