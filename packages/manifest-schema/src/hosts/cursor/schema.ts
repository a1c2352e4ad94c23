import { anyObject, email, listOf, mapOf, matching, nonEmpty, object, oneOf, string, uri } from '../../schema/build.ts';

const name = matching(
  '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$',
  'lower-case letters, digits, dots and hyphens, with a letter or digit at each end',
);
const person = object({ name: nonEmpty, email }, 'name');
const paths = { type: ['string', 'array'], items: string };
const minClientVersions = {
  ...mapOf(
    matching('^(0|[1-9]\\d*)(\\.(0|[1-9]\\d*)){2}(-[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*)?$', 'a version such as "2.5.0"'),
  ),
  minProperties: 1,
};

export const manifest = object(
  {
    name,
    displayName: string,
    description: string,
    version: string,
    minClientVersions,
    author: person,
    publisher: nonEmpty,
    homepage: uri,
    repository: uri,
    license: string,
    logo: string,
    keywords: listOf(string),
    category: string,
    tags: listOf(string),
    commands: paths,
    agents: paths,
    skills: paths,
    rules: paths,
    hooks: { type: ['string', 'object'] },
    mcpServers: { type: ['string', 'object', 'array'], items: { type: ['string', 'object'] } },
    variables: {
      ...anyObject,
      required: ['type'],
      properties: { type: oneOf('object'), properties: anyObject, required: { ...listOf(string), uniqueItems: true } },
    },
  },
  'name',
);

export const marketplace = object(
  {
    name: nonEmpty,
    owner: person,
    metadata: { ...anyObject, properties: { description: string } },
    plugins: listOf(object({ name, source: nonEmpty, description: string, minClientVersions }, 'name', 'source')),
  },
  'name',
  'plugins',
);
