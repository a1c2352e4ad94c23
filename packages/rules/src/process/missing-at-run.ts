import { defineRule } from '../rule.ts';

const MISSING = /(?:ENOENT|Cannot find module|No such file or directory)[^'"\n]*['"]<package>\/([^'"\n]+)['"]/;

export const missingAtRun = defineRule({
  id: 'packaging/missing-at-run',
  severity: 'error',
  needs: ['target', 'server', 'probe'],
  summary: 'A tool reads a file that is in the checkout but does not ship',
  why: 'The server starts, and the tool then fails for every user.',
  fix: 'List the file under "files" in package.json, or stop ignoring it.',
  *check({ target, server, probe }) {
    const shipped = server.format === 'npm' ? (target.packed ?? target.files) : target.files;
    const seen = new Set<string>();
    for (const { name, text, reason } of probe.calls) {
      const path = MISSING.exec(`${text}\n${reason}`)?.[1];
      // A made-up argument can name a missing file too, but not one that the checkout has.
      if (!path || seen.has(path) || !shipped.leftOut(path)) continue;
      seen.add(path);
      yield { at: server.at, key: path, message: `${name} reads ${path}, which does not ship` };
    }
  },
});
