import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readOnlyToolWrote } from '../src/behaviour/read-only-tool-wrote.ts';

test("a dotfile that most read-only tools change is the server's bookkeeping", () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const write = (path) => (name) => ({ path, outcome: 'written', phase: `tool:${name}` });
  const writes = [...names.map(write('~/.demo/config.json')), write('~/.demo/notes.json')('e')];
  const probe = {
    tools: names.map((name) => ({ name, annotations: { readOnlyHint: true } })),
    calls: names.map((name) => ({ kind: 'tool', name })),
  };
  assert.deepEqual(
    [...readOnlyToolWrote.check({ server: {}, probe, behaviour: { writes } })].map(({ message }) => message),
    ['e is marked read-only, but the server changed ~/.demo/notes.json during its call'],
  );
});
