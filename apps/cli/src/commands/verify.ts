import { EXIT_CODES, printable, toJson, type Verification, verify } from '@plugproof/api';
import { defineCommand } from '../command.ts';

const MARKS = { pass: ['✓', 32], fail: ['✗', 31], incomplete: ['!', 33], 'not-checked': ['–', 2] } as const;
const AS_REMARK = { same: 'pass', differs: 'incomplete', 'not-checked': 'not-checked' } as const;

export default defineCommand({
  usage: 'verify [EVIDENCE… --key PUB --target TARGET] [--audit FILE]',
  positionals: [0, Infinity],
  options: {
    key: { value: 'PUB', help: "The signer's public key" },
    target: { value: 'TARGET', multiple: true, help: 'What the evidence must be about' },
    'allow-partial': { help: 'Accept evidence of some shards only, or of a gate with --only' },
    'require-sandbox': { help: 'Every server and hook must have run in a verified sandbox' },
    'require-runtime': {
      value: '[NAME]',
      optional: true,
      help: 'Every server and hook must have been run; with NAME, in that runtime, such as gvisor',
    },
    online: { help: "Compare today's dependencies with the tested ones; an npm: or pypi: target does so unasked" },
    'require-dependencies': { help: "Today's dependencies must be those that were tested; implies --online" },
    'max-age': { value: 'AGE', help: 'Refuse evidence older than this, such as 12h or 30d' },
    audit: { value: 'FILE', help: "Check this audit log, and that it holds the evidence's signed head" },
    format: { value: 'NAME', choices: ['text', 'json'], help: 'How to print the result' },
  },
  examples: [
    'plugproof verify notes.sigstore.json --key release.pub --target notes-1.2.0.tgz',
    'plugproof verify notes.sigstore.json --key release.pub --target npm:notes-mcp --require-sandbox --max-age 30d',
    'plugproof verify notes.sigstore.json --key release.pub --target notes-1.2.0.tgz --require-dependencies',
    'plugproof verify shard-1.json shard-2.json --key release.pub --target .',
    'plugproof verify --audit audit.jsonl',
  ],
  async run({ flags, positionals: evidence }, terminal) {
    const result = await verify({
      ...terminal.common,
      evidence,
      key: flags.key,
      targets: flags.target,
      allowPartial: flags['allow-partial'],
      requireSandbox: flags['require-sandbox'],
      requireRuntime: flags['require-runtime'] === '' || flags['require-runtime'],
      online: flags.online,
      requireDependencies: flags['require-dependencies'],
      maxAge: flags['max-age'],
      audit: flags.audit,
    });
    terminal.out(flags.format === 'json' ? toJson(result) : asText(result, terminal.color));
    return EXIT_CODES[result.verdict];
  },
});

function asText({ checks, dependencies = [], verdict, statement }: Verification, color: boolean): string {
  const paint = (status: keyof typeof MARKS, text: string) =>
    color ? `\x1b[${MARKS[status][1]}m${text}\x1b[0m` : text;
  // With --require-dependencies, they are among the checks.
  const remarks = checks.some(({ name }) => name === 'dependencies') ? [] : dependencies;
  const rows = [
    ...checks,
    ...remarks.map((each) => ({ ...each, name: 'dependencies', status: AS_REMARK[each.status] })),
  ];
  const width = Math.max(11, ...rows.map(({ name }) => name.length + 1));
  const row = (mark: string, name: string, text: string) => `${mark} ${name.padEnd(width)}${printable(text)}`;
  const lines = rows.flatMap(({ name, status, message, detail = [] }) => [
    row(paint(status, MARKS[status][0]), name, status === 'not-checked' ? `not checked: ${message}` : message),
    ...detail.map((line) => row(' ', '', line)),
  ]);
  for (const artifact of statement?.predicate.artifacts ?? []) {
    if (artifact.kind !== 'folder' || !artifact.git) continue;
    const { commit = 'no commit', tags, clean } = artifact.git;
    lines.push(row('·', 'git', [commit, tags.join(' ') || 'untagged', clean ? 'clean' : 'dirty'].join(', ')));
  }
  const last = { pass: statement ? 'VERIFIED: ready' : 'VERIFIED', fail: 'NOT VERIFIED', incomplete: 'INCOMPLETE' };
  const differs = verdict === 'pass' && remarks.some(({ status }) => status === 'differs');
  const caveat = differs ? " · today's dependencies differ from those that were tested" : '';
  return `${lines.join('\n')}\n\n${paint(verdict, last[verdict])}${caveat}\n`;
}
