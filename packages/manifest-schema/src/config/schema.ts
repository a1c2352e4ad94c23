import { HOST_IDS } from '@plugproof/core';
import { BACKEND_NAMES } from './backends.ts';

const text = (description: string) => ({ type: 'string', minLength: 1, description });
const texts = (description: string) => ({ type: 'array', items: { type: 'string' }, description });
const map = (description: string) => ({ type: 'object', additionalProperties: { type: 'string' }, description });
const positive = (description: string, type = 'integer') => ({ type, exclusiveMinimum: 0, description });
const object = (properties: object, more: object = {}) => ({
  type: 'object',
  additionalProperties: false,
  properties,
  ...more,
});
const oneOfKeys = (...keys: string[]) => ({
  anyOf: keys.map((key) => ({ required: [key] })),
  title: `an object with ${keys.map((key) => `"${key}"`).join(' or ')}`,
});

const transport = { enum: ['streamable-http', 'sse'] };
const allowHosts = texts('HOST or HOST:PORT that a server may reach. Needs approval.');
const allowedTools = texts('The tools that run and ask may call.');

const permissions = object(
  {
    hosts: texts('HOST, HOST:PORT or *.DOMAIN.'),
    writes: texts('Globs, such as ~/.cache/** or /tmp/**.'),
    programs: texts('Names or paths.'),
    credentials: texts('Globs, such as ~/.npmrc.'),
  },
  { description: 'What a server may do. Once this is present, anything else that is observed is an error.' },
);

const waiver = object(
  {
    fingerprint: {
      type: 'string',
      pattern: '^sha256:[0-9a-f]{64}$',
      title: 'the whole fingerprint from a JSON report',
    },
    rule: text('A rule id.'),
    file: text('A glob that narrows it.'),
    target: text("A target's path."),
    server: text("A server's name."),
    reason: {
      type: 'string',
      pattern: '\\S',
      title: 'a few words',
      description: 'Why it is acceptable. Reports show it.',
    },
    expires: {
      type: 'string',
      pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$',
      title: 'a date written YYYY-MM-DD',
      description: 'The last day (UTC) on which it holds.',
    },
  },
  { required: ['reason'], ...oneOfKeys('fingerprint', 'rule') },
);

const server = object(
  {
    description: { type: 'string' },
    command: text('The program to start.'),
    args: texts('Its arguments.'),
    env: map('Its variables. ${env:NAME} is a secret from your environment.'),
    cwd: text('Its working folder, from the folder of this file.'),
    serves: object(
      { url: text('The loopback URL that it listens on.'), transport },
      { required: ['url', 'transport'] },
    ),
    url: text('A remote endpoint.'),
    transport,
    headers: map('Headers for it. ${env:NAME} is a secret from your environment.'),
    allowedTools,
    allowHosts,
    permissions,
  },
  oneOfKeys('command', 'url'),
);

const limits = object({
  memoryMiB: positive('Memory.'),
  processes: positive('Processes and threads.'),
  scratchMiB: positive('Each scratch folder.'),
  cpus: positive('CPUs, in a container.', 'number'),
});

const versionFile = object(
  {
    path: text('The file.'),
    pattern: { type: 'string', pattern: '\\{version\\}', title: 'text with {version} in it' },
    pointer: text('A JSON pointer to the version.'),
  },
  { type: ['string', 'object'], required: ['path'], description: 'A file, or a place in one.' },
);

/** The keys that hold for the whole run, and that `packages` can give to some packages alone. */
const perRun = {
  hosts: { type: 'array', items: { enum: HOST_IDS }, description: 'Judge for these hosts.' },
  minTrust: { type: 'number', minimum: 0, maximum: 100, description: 'Fail a target whose trust score is lower.' },
  timeout: positive('Seconds for start-up and for each request.', 'number'),
  rules: {
    type: 'object',
    additionalProperties: { enum: ['error', 'warning', 'note', 'off'] },
    description: 'Severities, by rule id or AREA/*.',
  },
  env: map('Variables for every server. ${env:NAME} is a secret from your environment, and needs approval.'),
  args: texts("Arguments to add to each target's servers."),
  allowHosts,
  call: {
    anyOf: [{ enum: ['all', 'none', 'read-only'] }, texts('Tool names.')],
    description: 'The tools that gate calls.',
  },
  allowedTools,
  permissions,
  versionFiles: {
    type: 'array',
    items: versionFile,
    description: 'Further files in which sync moves the version.',
  },
};

const packageEntry = object({
  ...perRun,
  sandbox: object({ limits }),
  bin: text('The bin to start, when the package has several.'),
  serves: text('The loopback URL at which its server speaks HTTP.'),
  scenario: text('A request that gate runs as an end-to-end test of the package.'),
  against: {
    anyOf: [text('published, a git ref, a package, or a file of this project.'), { const: false }],
    description: 'What gate compares the package with; false for nothing.',
  },
  bundleRoot: text("The folder that is packed with this bundle's manifest, from the manifest's folder."),
});

export default {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'plugproof.config.json',
  ...object({
    $schema: { type: 'string' },
    formatVersion: { const: 1 },
    targets: texts('What to judge when no target is typed.'),
    ...perRun,
    packages: {
      type: 'object',
      additionalProperties: packageEntry,
      description: 'Settings for the packages whose folder a glob matches. A later entry wins.',
    },
    failOn: { enum: ['error', 'warning'], description: 'The least severity that fails.' },
    ignore: texts('Globs of packages to leave out, and of files whose findings do not count.'),
    waivers: { type: 'array', items: waiver },
    sandbox: object({
      backend: { enum: BACKEND_NAMES },
      image: text('The container image. Needs approval.'),
      runtime: text('With custom: the boundary that plugproof runs inside.'),
      limits,
    }),
    policy: object({
      requireApproval: { type: 'boolean', description: 'Start nothing without an approved digest.' },
      requireSandbox: { type: 'boolean', description: 'Refuse none and custom, even when typed.' },
      deny: texts('Globs of the servers, packages, images, hosts and programs that must never start.'),
    }),
    servers: { type: 'object', additionalProperties: server },
    model: object({
      url: text('The base URL of an OpenAI-compatible endpoint.'),
      name: text('The model.'),
      keyEnv: text('The variable that holds the key.'),
    }),
  }),
};
