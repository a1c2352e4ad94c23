import assert from 'node:assert/strict';
import { test } from 'node:test';
import { memorySnapshot } from '@plugproof/artifact';
import { PlugproofError } from '@plugproof/core';
import { readVersions } from '@plugproof/metadata-sync';
import { createLocator, findCandidates, readTarget } from '../src/index.ts';

const FILES = {
  '.claude-plugin/plugin.json': '{ "name": "notes", "version": "1.0.0" }',
  'skills/notes/SKILL.md': '---\nname: notes\ndescription: Takes notes.\n---\n',
  'pyproject.toml': '[project]\nname = "notes"\n',
  'CHANGELOG.md': '## 1.0.0\n',
  'templates/new/gemini-extension.json': '{ "name": "{{name}}" }',
};

/** The files, of which one fails to open with a system error. */
function failing(file, code) {
  const tree = memorySnapshot(FILES);
  const read = tree.read.bind(tree);
  tree.read = (path, options) => {
    if (path !== file) return read(path, options);
    throw new PlugproofError('unreadable', `${path}: it failed`, { cause: Object.assign(new Error(code), { code }) });
  };
  return tree;
}

async function readAll(tree) {
  const [candidate] = findCandidates(tree, { origin: 'folder' });
  const target = await readTarget({ ...candidate, tree, files: tree, folderName: 'notes', origin: 'folder' });
  return [...target.problems, ...readVersions(target).broken].map(({ message }) => message);
}

test('running out of file descriptors ends the run, whichever file is being read', async () => {
  for (const file of Object.keys(FILES)) {
    const tree = failing(file, 'EMFILE');
    await assert.rejects(readAll(tree), { code: 'limit' }, file);
    assert.throws(() => createLocator(() => [tree, file])({ file, line: 1 }), { code: 'limit' }, file);
  }
});

test('any other failure to read is a fault that names the file once', async () => {
  for (const file of ['.claude-plugin/plugin.json', 'pyproject.toml', 'CHANGELOG.md'])
    assert.ok((await readAll(failing(file, 'EACCES'))).includes(`${file} cannot be read: it failed`), file);
  const skill = 'skills/notes/SKILL.md';
  assert.ok((await readAll(failing(skill, 'EACCES'))).includes(`cannot read ${skill}: it failed`));
});
