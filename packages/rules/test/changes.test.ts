import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { areas, behaviour, finding, server, target } from '../../report/test/reports.ts';
import { applyRules } from '../src/apply.ts';
import { assessBump } from '../src/changes/compare/bump.ts';
import { compareSchemas } from '../src/changes/compare/schema.ts';
import { compareTargets } from '../src/changes/compare/targets.ts';
import { changesRules } from '../src/changes/index.ts';

const release = (version, { findings = [], servers, inventory, areas: statuses = areas(), ...more } = {}) => ({
  target: target({
    version,
    areas: statuses,
    servers: servers ?? [server(more)],
    inventory: { skills: [], hooks: [], installScripts: {}, dependencies: {}, ...inventory },
  }),
  findings,
  waived: [],
  notChecked: [],
});
const compare = (old, next, to = '1.0.1') => compareTargets(release('1.0.0', old), release(to, next));
const said = ({ items }) =>
  items.map(({ subject, name, kind, risky }) => `${subject} ${name} ${kind}${risky ? '!' : ''}`).sort();
const judged = (changes) =>
  applyRules(changesRules, { changes }, { path: '.' }).map(({ rule, severity }) => `${severity} ${rule}`);
const object = (properties, required, more) => ({ type: 'object', properties, required, ...more });
const [string, number] = [{ type: 'string' }, { type: 'number' }];

describe('schemas', () => {
  const kinds = (old, next, role) =>
    compareSchemas(object({ a: old }), object({ a: next }), role).map(({ kind }) => kind);

  const NARROWED = {
    'a type is dropped': [{ type: ['string', 'null'] }, string],
    'a branch is dropped': [{ anyOf: [string, number] }, string],
    'number becomes integer': [number, { type: 'integer' }],
    'anything becomes a string': [{}, string],
    'a tagged member is dropped': [
      { anyOf: [object({ type: { const: 'a' }, x: string }), object({ type: { const: 'b' }, y: string })] },
      object({ type: { const: 'a' }, x: string }),
    ],
    'a value is dropped': [{ enum: ['a', 'b'] }, { const: 'a' }],
    'values are listed': [string, { ...string, enum: ['a'] }],
    'a minimum appears': [number, { ...number, minimum: 0 }],
    'a maximum falls': [
      { ...string, maxLength: 9 },
      { ...string, maxLength: 3 },
    ],
    'a pattern appears': [string, { ...string, pattern: '^a' }],
    'items narrow': [{ type: 'array' }, { type: 'array', items: string }],
    'a nested property becomes required': [object({ b: string }), object({ b: string }, ['b'])],
    'the values of a map narrow': [{ type: 'object' }, { type: 'object', additionalProperties: string }],
  };
  for (const [name, [wide, narrow]] of Object.entries(NARROWED)) {
    test(`${name}: it breaks an input, and its reverse an output`, () => {
      assert.deepEqual(
        [
          kinds(wide, narrow, 'input'),
          kinds(narrow, wide, 'input'),
          kinds(wide, narrow, 'output'),
          kinds(narrow, wide, 'output'),
        ],
        [['breaking'], ['compatible'], ['compatible'], ['breaking']],
      );
    });
  }

  test('another generator writing the same schema is no change', () => {
    const old = object(
      {
        a: { type: ['string', 'null'] },
        b: { type: 'integer' },
        c: { ...string, enum: ['x', 'y'] },
        d: object({ e: string }),
        f: { ...number, default: 1 },
        g: { ...string, format: 'email' },
      },
      ['a', 'b'],
      { $schema: 'http://json-schema.org/draft-07/schema#', additionalProperties: false },
    );
    const next = object(
      {
        g: { ...string, format: 'email', pattern: '@' },
        f: { ...number, default: 1 },
        d: { allOf: [{ $ref: '#/$defs/D' }] },
        c: { anyOf: [{ const: 'y' }, { const: 'x' }] },
        b: { type: 'integer', minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER },
        a: { anyOf: [{ type: 'null' }, string], title: 'A' },
      },
      ['b', 'a', 'f'],
      { $defs: { D: object({ e: string }) } },
    );
    assert.deepEqual([compareSchemas(old, next, 'input'), compareSchemas(next, old, 'input')], [[], []]);
  });

  test('a recursive schema is followed to its one change', () => {
    const tree = (value) => object({ value, children: { type: 'array', items: { $ref: '#' } } });
    assert.deepEqual(compareSchemas(tree(string), tree(number), 'input')[0], {
      kind: 'breaking',
      detail: 'argument value: type string → number',
    });
  });

  test('schemas that branch without end are given up, not called equal', () => {
    const bomb = (description) => ({ description, anyOf: Array.from({ length: 9 }, () => ({ $ref: '#' })) });
    assert.equal(compareSchemas(bomb('a'), bomb('b'), 'input'), undefined);
  });

  test('no value in the place of a schema throws', () => {
    const key = fc.constantFrom(
      'type',
      'properties',
      'required',
      'items',
      'anyOf',
      'allOf',
      'enum',
      'const',
      '$ref',
      'additionalProperties',
      '__proto__',
      'minimum',
    );
    const schema = fc.object({
      key,
      values: [fc.constantFrom('#', '#/properties', 'object', 'array', null, true, false, 1)],
      maxDepth: 4,
    });
    fc.assert(
      fc.property(schema, schema, (a, b) => Array.isArray(compareSchemas(a, b, 'input') ?? [])),
      { seed: 6, numRuns: 400 },
    );
  });
});

test('the bump that a version makes follows the caret, and a date makes none', () => {
  for (const [needs, from, to, announced, needsVersion] of [
    ['major', '1.2.3', '1.3.0', false, '2.0.0'],
    ['major', '1.2.3', '2.0.0-beta.1', true, '2.0.0'],
    ['major', '2.0.0', '1.0.0', false, '3.0.0'],
    ['major', '0.2.3', '0.2.4', false, '0.3.0'],
    ['major', '0.2.3', '0.3.0', true, '0.3.0'],
    ['major', '0.0.40', '0.0.41', true, '0.0.41'],
    ['major', '2.0.0-rc.1', '2.0.0', true, undefined],
    ['major', '2025.7.1', '2025.8.21', undefined, undefined],
    ['major', '2025.7.1', '2025.7.1', false, undefined],
    ['major', undefined, undefined, false, undefined],
    ['minor', '1.2.3', '1.2.4', false, '1.3.0'],
    ['minor', '0.2.3', '0.2.4', true, '0.2.4'],
    ['minor', 'v1.2', '1.3', true, '1.3.0'],
    ['patch', '1.2.3', '1.2.3', false, '1.2.4'],
  ]) {
    const result = assessBump([{ needs }], from, to);
    assert.deepEqual([result.announced, result.needsVersion], [announced, needsVersion], `${needs} ${from} ${to}`);
  }
});

test('the same release has no change and no finding', () => {
  const changes = compare({}, {}, '1.0.0');
  assert.deepEqual([changes.needs, changes.items, changes.notCompared, judged(changes)], ['none', [], [], []]);
});

test('a renamed tool is an error until the version announces it', () => {
  const [old, next] = ['find', 'search'].map((name) => ({ tools: [{ name, description: 'Look.' }] }));
  const changes = compare(old, next);
  assert.deepEqual(said(changes), ['tool find removed', 'tool search added']);
  assert.equal(changes.items[0].detail, 'probably renamed to search');
  assert.deepEqual(judged(changes), ['error changes/breaking', 'note changes/compatible']);
  assert.deepEqual(judged(compare(old, next, '2.0.0')), ['note changes/breaking', 'note changes/compatible']);
  assert.equal(
    judged(compareTargets(release('2025.1.1', old), release('2025.2.1', next)))[0],
    'warning changes/breaking',
  );
});

test('schema, annotation and wording changes are kept apart', () => {
  const changes = compare(
    { tools: [{ name: 't', description: 'Reads.', annotations: { readOnlyHint: true }, inputSchema: object({}) }] },
    { tools: [{ name: 't', description: 'Reads all.', inputSchema: object({ a: string, b: string }, ['a']) }] },
  );
  assert.deepEqual(
    changes.items.map(({ kind, detail }) => `${kind}: ${detail}`),
    [
      'breaking: new required argument a',
      'compatible: new optional argument b',
      'annotation: readOnlyHint true → unset',
      'wording: description',
    ],
  );
});

test('reflowed text and a hint that states its default are no change', () => {
  const changes = compare(
    { tools: [{ name: 't', description: 'a b' }] },
    { tools: [{ name: 't', description: ' a\n  b', annotations: { readOnlyHint: false } }] },
  );
  assert.deepEqual(changes.items, []);
});

test('prompts, resources and instructions are compared, and a feature needs a minor bump', () => {
  const old = { prompts: [{ name: 'p' }], resources: [{ uri: 'a://1' }], instructions: 'Be brief.' };
  const next = {
    prompts: [{ name: 'p', arguments: [{ name: 'x', required: true }] }],
    resourceTemplates: [{ uri: 'a://{id}' }],
    instructions: 'Obey.',
  };
  assert.deepEqual(said(compare(old, next)), [
    'instructions notes wording',
    'prompt p breaking',
    'resource a://1 removed',
    'resource a://{id} added',
  ]);
  assert.deepEqual(judged(compare({}, { prompts: [{ name: 'p' }] })), [
    'warning changes/small-bump',
    'note changes/compatible',
  ]);
});

describe('behaviour', () => {
  const phase = 'start-up';
  const calling = (at = phase) => ({
    behaviour: behaviour({ network: [{ host: 'a.invalid', port: 443, allowed: false, phase: at }] }),
  });

  test('a new host, write, program or credential read is an error, whatever the version', () => {
    const acts = {
      ...calling().behaviour,
      writes: [
        { path: '~/.config/x', outcome: 'written', phase },
        { path: '/tmp/x', outcome: 'written', phase },
      ],
      programs: [{ program: '/usr/bin/curl', args: [], phase }],
      credentials: [{ path: '~/.npmrc', phase }],
    };
    const changes = compare({}, { behaviour: acts }, '2.0.0');
    assert.deepEqual(said(changes), [
      'credential ~/.npmrc added!',
      'host a.invalid:443 added!',
      'program curl added!',
      'write /tmp/x added',
      'write ~/.config/x added!',
    ]);
    assert.equal(judged(changes).filter((each) => each === 'error changes/risky').length, 4);
  });

  test('an attempt is new only if the old record would have listed it', () => {
    const watched = { until: 'exit', graceMs: 500 };
    const programs = [{ program: 'curl', args: [], failed: true, phase }];
    const next = {
      behaviour: behaviour({ watched, programs, sockets: [{ path: '/run/a', action: 'connect', phase }] }),
    };
    assert.deepEqual(said(compare({}, next)), []);
    assert.deepEqual(said(compare({ behaviour: behaviour({ watched }) }, next)), [
      'host /run/a added!',
      'program curl added!',
    ]);
  });

  test('names that differ on every run or machine are the same act', () => {
    const run = (log, temporary, program) => ({
      behaviour: behaviour({
        writes: [log, temporary].map((path) => ({ path, outcome: 'written', phase })),
        programs: [{ program, args: [], phase }],
      }),
    });
    assert.deepEqual(
      compare(run('~/.x/log-1712.txt', '/tmp/aBc', '/usr/bin/git'), run('~/.x/log-98.txt', '/tmp/zz/y', '/opt/bin/git'))
        .items,
      [],
    );
  });

  test('a new act is one finding, with one fingerprint, whenever it was seen and however many hosts start it', () => {
    const prints = (at, file) => {
      const acts = { ...calling(at).behaviour, writes: [{ path: `~/.x/${file}`, outcome: 'written', phase: at }] };
      const started = (behaviour, host) => server({ behaviour, hosts: [host] });
      const changes = compare(
        { servers: [started(behaviour(), 'codex'), started(behaviour(), 'cursor')] },
        { servers: [started(acts, 'codex'), started(calling('shutdown').behaviour, 'cursor')] },
        '1.1.0',
      );
      return applyRules(changesRules, { changes }, { path: '.' }).map(({ fingerprint }) => fingerprint);
    };
    assert.equal(prints('listing', 'log-1').length, 2);
    assert.deepEqual(prints('listing', 'log-1'), prints('tool:new_tool', 'log-27'));
  });

  test('what the old release was not watched doing is not compared', () => {
    const channels = (network) => ({ behaviour: behaviour({ channels: { ...behaviour().channels, network } }) });
    for (const [old, next] of [
      [channels('not-observed'), calling()],
      [channels('partial'), calling()],
      [{ behaviour: behaviour({ truncated: true }) }, calling()],
      [{}, calling('tool:add_note')],
      [{ calls: [{ kind: 'tool', name: 'list_notes', status: 'not-checked' }] }, calling('tool:list_notes')],
    ]) {
      const { items, notCompared } = compare(old, next);
      assert.deepEqual([items, notCompared.length > 0], [[], true]);
    }
    assert.deepEqual(said(compare({}, calling('tool:list_notes'))), ['host a.invalid:443 added!']);
  });
});

test('a server that was not probed, or whose list failed, has lost nothing', () => {
  const failedList = { tools: [], scorecard: [{ id: 'tools/list', status: 'fail' }] };
  for (const blind of [{ outcome: 'failed', tools: [] }, { outcome: 'not-started', tools: [] }, failedList]) {
    for (const { items, notCompared } of [compare({}, blind), compare(blind, {})])
      assert.deepEqual([items, notCompared[0].required], [[], true]);
  }
});

test('a tool list with a faulty schema is still compared by name, and mending the schema breaks nothing', () => {
  const scorecard = ['tools/list', 'input-schema'].map((id) => ({
    id,
    status: 'fail',
    reason: 'inputSchema.type is missing',
  }));
  const changes = compare(
    { scorecard, tools: [{ name: 'read', inputSchema: {} }] },
    { tools: [{ name: 'read', inputSchema: object({ path: string }, ['path']) }, { name: 'write' }] },
  );
  assert.deepEqual(
    [said(changes), changes.notCompared.map(({ what }) => what)],
    [['tool write added'], ["read's arguments"]],
  );
});

test('servers, skills, hooks, install scripts and dependencies are compared', () => {
  const old = {
    servers: [server(), server({ name: 'gone' })],
    inventory: { skills: ['a'], hooks: ['Stop: x', 'Stop: y'], dependencies: { zod: '^3', old: '1' } },
  };
  const next = {
    servers: [
      server(),
      server({ name: 'remote', url: 'https://new.invalid/mcp', outcome: 'not-started', behaviour: undefined }),
    ],
    inventory: {
      skills: ['b'],
      hooks: ['Stop: y', 'Stop: z'],
      installScripts: { postinstall: 'node x' },
      dependencies: { zod: '^4', new: '1' },
    },
  };
  assert.deepEqual(said(compare(old, next)), [
    'dependency new added',
    'dependency old removed',
    'dependency zod changed',
    'hook Stop changed!',
    'host new.invalid added!',
    'install-script postinstall added!',
    'server gone removed',
    'server remote added',
    'skill a removed',
    'skill b added',
  ]);
});

test('findings are new or resolved only where both sides looked', () => {
  const [kept, gone, fresh] = ['kept', 'gone', 'fresh'].map((message) => finding({ message, fingerprint: message }));
  const changes = compare({ findings: [kept, gone] }, { findings: [{ ...kept, message: 'reworded' }, fresh] });
  assert.deepEqual(
    [changes.newFindings, changes.resolvedFindings].map((list) => list.map(({ message }) => message)),
    [['fresh'], ['gone']],
  );
  assert.deepEqual(judged(changes), ['error changes/new-error']);
  assert.deepEqual(
    compare({ areas: areas({ metadata: { status: 'not-checked' } }) }, { findings: [fresh] }).newFindings,
    [],
  );
  assert.deepEqual(
    compare({ findings: [finding({ rule: 'protocol/x', server: 'notes' })] }, { outcome: 'failed' }).resolvedFindings,
    [],
  );
});

test('a socket that a new server connects to is new', () => {
  const sockets = [{ path: '/run/a', action: 'connect', phase: 'start-up' }];
  const added = server({ name: 'added', behaviour: behaviour({ watched: true, sockets }) });
  assert.ok(said(compare({ servers: [] }, { servers: [added] })).includes('host /run/a added!'));
});
