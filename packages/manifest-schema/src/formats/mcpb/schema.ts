import {
  anyObject,
  boolean,
  email,
  listOf,
  mapOf,
  matching,
  nonEmpty,
  number,
  object,
  oneOf,
  type Schema,
  string,
  uri,
} from '../../schema/build.ts';

const strings = listOf(string);
const command = { command: string, args: strings, env: mapOf(string) };
const option = object(
  {
    type: oneOf('string', 'number', 'boolean', 'directory', 'file'),
    title: string,
    description: string,
    required: boolean,
    default: { type: ['string', 'number', 'boolean', 'array'], items: string },
    multiple: boolean,
    sensitive: boolean,
    min: number,
    max: number,
  },
  'type',
  'title',
  'description',
);

/** Every manifest version at once. `shape.ts` knows which version brought which key. */
const manifest: Schema = object(
  {
    $schema: string,
    manifest_version: oneOf('0.1', '0.2', '0.3', '0.4'),
    dxt_version: oneOf('0.1', '0.2', '0.3', '0.4'),
    name: string,
    display_name: string,
    version: string,
    description: string,
    long_description: string,
    author: object({ name: string, email, url: uri }, 'name'),
    repository: object({ type: string, url: uri }, 'type', 'url'),
    homepage: uri,
    documentation: uri,
    support: uri,
    license: string,
    keywords: strings,
    icon: string,
    icons: listOf(
      object({ src: string, size: matching('^\\d+x\\d+$', 'a size such as "16x16"'), theme: nonEmpty }, 'src', 'size'),
    ),
    screenshots: strings,
    localization: object(
      {
        resources: matching('\\$\\{locale\\}', 'a path with ${locale} in it'),
        default_locale: matching('^[A-Za-z0-9]{2,8}(-[A-Za-z0-9]{1,8})*$', 'a language tag such as "en-US"'),
      },
      'resources',
      'default_locale',
    ),
    server: object(
      {
        type: oneOf('node', 'python', 'binary', 'uv'),
        entry_point: string,
        mcp_config: object({ ...command, platform_overrides: mapOf(object(command)) }, 'command'),
      },
      'type',
      'entry_point',
      'mcp_config',
    ),
    tools: listOf(object({ name: string, description: string }, 'name')),
    tools_generated: boolean,
    prompts: listOf(object({ name: string, description: string, arguments: strings, text: string }, 'name', 'text')),
    prompts_generated: boolean,
    privacy_policies: listOf(uri),
    compatibility: object({
      claude_desktop: string,
      platforms: listOf(oneOf('darwin', 'win32', 'linux')),
      runtimes: object({ python: string, node: string }),
    }),
    user_config: mapOf(option),
    _meta: mapOf(anyObject),
  },
  'name',
  'version',
  'description',
  'author',
  'server',
);

export default manifest;
