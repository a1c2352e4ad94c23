import { HOST_IDS, type ImportResult, importServer, printable, toJson } from '@plugproof/api';
import { exitCodeOf, outcomeLines, reviewer } from '../approval.ts';
import { defineCommand } from '../command.ts';
import { AUDIT_OPTIONS, auditOptions, LAUNCH_OPTIONS, LOCK_OPTION } from '../options.ts';
import { numberOf } from '../parse.ts';
import { ownProgram } from '../system.ts';

const { sandbox, image, env, header, serves, timeout } = LAUNCH_OPTIONS;

export default defineCommand({
  usage: 'import SERVER_JSON --tools NAMES',
  positionals: [1, 1],
  options: {
    tools: { value: '[SERVER=]NAMES', multiple: true, help: 'The tools to allow, joined by commas' },
    'discover-tools': { help: 'Start the server confined, and list its tools' },
    'registry-source': { value: 'KIND', choices: ['remote', 'package'], help: 'Required when the entry has both' },
    variant: { value: 'N', help: 'Take the N-th package or remote' },
    set: {
      value: 'NAME=VALUE',
      multiple: true,
      help: "Give one of the entry's inputs; ${env:NAME} refers to a secret",
    },
    name: { value: 'NAME', help: "The server's name (default: the end of its registry name)" },
    apply: { help: 'Add it to plugproof.config.json' },
    client: {
      value: 'NAMES',
      list: true,
      choices: HOST_IDS,
      help: "Write it in this host's dialect; with --apply, to its file too",
    },
    scope: { value: 'SCOPE', choices: ['project', 'user'], help: "Which of the host's files" },
    serve: { help: 'Approve it into the lock instead, so that hosts run it pinned and confined' },
    ...LOCK_OPTION,
    mount: { ...LAUNCH_OPTIONS.mount, help: 'With --serve: show the server this file or folder' },
    config: { value: 'FILE', help: 'The configuration to add to' },
    format: { value: 'FORMAT', choices: ['text', 'json'], help: 'json adds the notes and the files written' },
    sandbox,
    image,
    env,
    'allow-host': LAUNCH_OPTIONS['allow-host'],
    header,
    serves,
    timeout,
    audit: AUDIT_OPTIONS.audit,
  },
  examples: [
    'plugproof import server.json --discover-tools',
    'plugproof import server.json --tools search,fetch --set REGION=eu',
    'plugproof import server.json --tools search --registry-source package --apply --client codex',
    'plugproof import server.json --tools search --serve --apply --client codex --env API_KEY --allow-host api.example.com',
  ],
  async run({ flags, positionals: [source = ''] }, terminal) {
    const result = await importServer({
      ...terminal.common,
      ...auditOptions(flags),
      source,
      tools: flags.tools,
      discoverTools: flags['discover-tools'],
      registrySource: flags['registry-source'],
      variant: numberOf('variant', flags.variant),
      set: flags.set,
      name: flags.name,
      apply: flags.apply,
      clients: flags.client,
      scope: flags.scope,
      config: flags.config,
      serve: flags.serve,
      lock: flags.lock,
      mounts: flags.mount,
      program: ownProgram(),
      onReview: flags.format === 'json' ? undefined : reviewer({ dryRun: !flags.apply }, terminal),
      sandbox: flags.sandbox,
      image: flags.image,
      serverEnv: flags.env,
      allowHosts: flags['allow-host'],
      headers: flags.header,
      serves: flags.serves,
      timeout: numberOf('timeout', flags.timeout),
    });
    if (flags.format === 'json') terminal.out(toJson(result));
    else if (result.approval) {
      terminal.print(outcomeLines(result.approval, flags.apply ? {} : { dryRun: 'there was no --apply' }));
    } else {
      terminal.print(resultText(result).trimEnd().split('\n'));
      for (const line of remarks(result)) terminal.err(printable(line));
    }
    return result.approval ? exitCodeOf(result.approval, !flags.apply) : 0;
  },
});

function resultText({ name, server, clients, tools, written }: ImportResult): string {
  if (tools && !server.allowedTools) {
    const width = Math.max(...tools.map((tool) => tool.name.length));
    const rows = tools.map(({ name: tool, description, annotations }) => {
      const [sentence = ''] = String(description ?? '')
        .trim()
        .split(/\n|(?<=\.) /);
      const mark = annotations?.readOnlyHint === true ? '(read-only) ' : '';
      return `${printable(tool).padEnd(width)}  ${mark}${sentence.slice(0, 120)}`.trimEnd();
    });
    return rows.join('\n');
  }
  return clients.length > 0 && written.length === 0
    ? clients.map(({ text }) => text).join('\n')
    : toJson({ servers: { [name]: server } });
}

const remarks = ({ name, server, notes, variables, tools, written }: ImportResult): string[] =>
  tools && !server.allowedTools
    ? [tools.length > 0 ? 'Choose from these with --tools a,b.' : `${name} has no tools.`]
    : [
        ...notes.map((note) => `note: ${note}`),
        ...(variables.length > 0 ? [`Set in your environment: ${variables.join(', ')}`] : []),
        ...written.map((file) => `Added ${name} to ${file}`),
      ];
