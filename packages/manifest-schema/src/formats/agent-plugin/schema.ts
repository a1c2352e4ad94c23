import { anyObject, byType, listOf, mapOf, matching, nonEmpty, object, oneOf, string } from '../../schema/build.ts';

const BASE = 'https://agent-plugins.org/schemas/1.0.0';

export const manifest = object(
  {
    $schema: oneOf(`${BASE}/plugin.schema.json`),
    name: {
      ...matching(
        '^(?!.*(--|\\.\\.))[a-z0-9]([a-z0-9.-]*[a-z0-9])?$',
        'lower-case letters, digits, dots and hyphens, with no dot or hyphen doubled or at an end',
      ),
      maxLength: 64,
    },
    version: string,
    description: string,
    homepage: string,
    repository: string,
    license: string,
    keywords: listOf(string),
    author: object({ name: string, email: string, url: string }),
    extensions: mapOf(anyObject),
  },
  '$schema',
  'name',
);

const remote = object({ type: {}, url: nonEmpty, headers: mapOf(string) }, 'url');
const stdio = object(
  {
    type: {},
    command: nonEmpty,
    args: listOf(string),
    env: {
      ...mapOf(string),
      propertyNames: { not: oneOf('PLUGIN_ROOT', 'PLUGIN_DATA'), title: 'left for the host to set' },
    },
    cwd: matching(
      '^(\\./|\\$\\{PLUGIN_(ROOT|DATA)\\}(/|$))',
      'a path that starts with ./, ${PLUGIN_ROOT} or ${PLUGIN_DATA}',
    ),
  },
  'command',
);

export const servers = object(
  {
    $schema: oneOf(`${BASE}/mcp.schema.json`),
    mcpServers: mapOf(byType({ stdio, 'streamable-http': remote, sse: remote })),
  },
  '$schema',
  'mcpServers',
);
