import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '@plugproof/testkit';
import { gitTags } from '../src/index.ts';
import { commit, env, git, repository } from './support.ts';

test('with packed tags, git is needed only on a commit that has one', needs('git'), () => {
  const root = repository({ a: '' });
  git(root, 'tag', '-am', 'Annotated', 'v1');
  commit(root);
  git(root, 'tag', 'v2');
  commit(root);
  git(root, 'branch', 'release/next');
  git(root, 'pack-refs', '--all');
  const steps: [string[], string[]][] = [
    [['checkout', '-q', 'release/next'], []],
    // The branch is now a loose file, which outranks its packed line.
    [['reset', '-q', '--hard', 'v1'], ['v1']],
    [['checkout', '-q', 'v2'], ['v2']],
    [['commit', '-qm', 'Next', '--allow-empty'], []],
  ];
  for (const [step, tags] of steps) {
    git(root, ...step);
    assert.deepEqual(gitTags(root, env), tags, step.join(' '));
    assert.deepEqual(gitTags(root, { PATH: '' }), tags.length === 0 ? [] : undefined, step.join(' '));
  }
});
