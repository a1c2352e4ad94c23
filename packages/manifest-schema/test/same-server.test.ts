import assert from 'node:assert/strict';
import { test } from 'node:test';
import { targetsOf } from '@plugproof/testkit/rules';
import { declaringServers } from '../src/internal.ts';

const npm = { 'package.json': { name: 'notes-mcp', version: '1.0.0', bin: 'cli.js', keywords: ['mcp'] }, 'cli.js': '' };
const bundle = {
  'cli.js': '',
  'manifest.json': {
    manifest_version: '0.3',
    name: 'Notes',
    version: '1.0.0',
    description: 'D',
    author: { name: 'A' },
    server: { type: 'node', entry_point: 'cli.js', mcp_config: { command: 'node', args: ['${__dirname}/cli.js'] } },
  },
};
const pkg = (registryType, identifier, version = '1.0.0') => ({
  registryType,
  identifier,
  version,
  transport: { type: 'stdio' },
});
const [own, image, packed] = [
  pkg('npm', 'notes-mcp'),
  pkg('oci', 'acme/notes'),
  pkg('mcpb', 'https://example.com/n.mcpb'),
];
const remote = { type: 'streamable-http', url: 'https://example.com/mcp' };
const listing = (packages, remotes = [], name = 'com.example/notes') => ({
  'server.json': { name, description: 'D', version: '1.0.0', packages, remotes },
});
const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [`${dir}/${file}`, text]));

const described = ({ name, sameAs, launch, unstarted }) =>
  `${sameAs ?? name}: ${launch?.kind ?? unstarted.code}${unstarted?.required ? ', required' : ''}`;

const CASES = {
  'a bin, a bundle and a listing': [{ ...npm, ...bundle, ...listing([own, packed]) }, ['notes-mcp: bin']],
  'a bundle and its listing': [{ ...bundle, ...listing([packed]) }, ['Notes: stdio']],
  'a bin with an image and a remote': [
    { ...npm, ...listing([own, image], [remote]) },
    ['notes-mcp: bin', 'notes-mcp: started-elsewhere', 'notes-mcp: remote'],
  ],
  'a listing above its package': [{ ...under('server', npm), ...listing([own]) }, []],
  'a listing whose package is only a fixture': [{ ...under('test/a', npm), ...listing([own]) }, ['notes: stdio']],
  'a listing of another package, under the name of the bin': [
    { ...npm, ...listing([pkg('npm', 'other')], [], 'com.example/notes-mcp') },
    ['notes-mcp: bin', 'notes-mcp (server.json): stdio'],
  ],
  'a package that cannot start, beside a remote': [
    listing([pkg('npm', 'notes-mcp', '${VERSION}')], [remote]),
    ['notes: placeholder-version, required', 'notes: remote'],
  ],
  'a package that cannot start, beside one that can': [
    listing([own, packed]),
    ['notes: stdio', 'notes: unusable-package'],
  ],
  'a remote that cannot be used, beside one that can': [
    listing([], [{ type: 'carrier-pigeon' }, remote]),
    ['notes: unusable-remote', 'notes: remote'],
  ],
};

for (const [name, [files, expected]] of Object.entries(CASES)) {
  test(`entries of one server: ${name}`, async () => {
    const [{ target }] = await targetsOf(files);
    assert.deepEqual(target.servers.map(described), expected);
  });
}

test('a duplicate entry is kept for the rules that read what it declares', async () => {
  const packageArguments = [{ type: 'positional', value: '--verbose' }];
  const [{ target }] = await targetsOf({ ...npm, ...listing([{ ...own, packageArguments }]) });
  assert.deepEqual(
    declaringServers(target).flatMap(({ declared }) => declared.args.map(({ at }) => at)),
    [{ file: 'server.json', pointer: '/packages/0/packageArguments/0/value' }],
  );
});
