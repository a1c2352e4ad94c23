import { defineRule } from '../rule.ts';
import { shippedFiles } from '../security/shipped.ts';
import { someOf } from './words.ts';

export const caseCollision = defineRule({
  id: 'compatibility/case-collision',
  severity: 'warning',
  summary: 'Two files have names that differ only in letter case',
  why: 'macOS and Windows take them for one file, so one overwrites the other. On macOS the same goes for two ways of writing an accented letter.',
  fix: 'Delete or rename one of them.',
  needs: ['target'],
  *check({ target }) {
    const seen = new Map<string, string>();
    const pairs: (readonly [string, string])[] = [];
    for (const { path } of shippedFiles(target)) {
      const folded = path.toLowerCase().normalize();
      const other = seen.get(folded);
      if (other === undefined) seen.set(folded, path);
      else pairs.push([other, path]);
    }
    const [first, ...others] = pairs;
    if (!first) return;
    yield {
      message: `${first.join(' and ')} are one file on macOS and Windows`,
      at: { file: first[1] },
      detail: others.length > 0 ? [`others that have a twin: ${someOf(others.map(([, path]) => path))}`] : undefined,
    };
  },
});
