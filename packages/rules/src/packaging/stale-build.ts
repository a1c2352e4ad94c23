import { posix } from 'node:path';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { defineRule } from '../rule.ts';
import { type Graph, graphsOf } from './code/graph.ts';
import { jsonIn } from './npm-package.ts';

export const staleBuild = defineRule({
  id: 'packaging/stale-build',
  severity: 'warning',
  summary: 'The build is older than its source',
  why: 'The release would carry a new number and old code. This can be seen only where a source map holds the text that was compiled.',
  fix: 'Build again.',
  needs: ['target'],
  *check({ target }) {
    if (target.origin !== 'folder') return;
    for (const graph of graphsOf(target)) {
      for (const built of graph.loaded) {
        const source = changedSource(target, graph, built);
        if (!source) continue;
        yield { message: `${source} has changed since ${built} was built from it`, at: { file: source }, key: 'build' };
        return;
      }
    }
  },
});

function changedSource({ files }: Target, { started }: Graph, built: string): string | undefined {
  if (built.includes('node_modules/')) return undefined;
  const { sources, sourcesContent, sourceRoot } = jsonIn(started.files, `${built}.map`) ?? {};
  if (!Array.isArray(sources) || !Array.isArray(sourcesContent) || sourceRoot) return undefined;
  const plain = (text: string) => text.replace(/^\ufeff?(?:#!.*)?/, '').replace(/\s+/g, '');
  return sources
    .map((source) => posix.join(posix.dirname(built), typeof source === 'string' ? source : ''))
    .find((path, index) => {
      const [then, now] = [
        sourcesContent[index],
        /\.[cm]?[jt]sx?$/.test(path) && path !== built && textOf(files, path),
      ];
      return typeof then === 'string' && now && plain(then) !== plain(now);
    });
}
