import { defineRule } from '../rule.ts';
import { isAside, shippedFiles } from '../security/shipped.ts';
import { some } from './npm-package.ts';
import { isSecretFile } from './secret-file.ts';

const JUNK =
  /^(?:coverage\/(?=lcov|coverage-|clover|tmp\/)|[^/]+-\d+\.\d+\.\d+[^/]*\.tgz$|[^/]+\.log$|\.env(?:\.local)?$)|(?:^|\/)(?:(?:\.git|__pycache__|__MACOSX|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.nyc_output|\.turbo|\.idea)\/|(?:\.DS_Store|Thumbs\.db|(?:npm|yarn|pnpm)-(?:debug|error)\.log|\.[^/]+\.sw[op])$)/;

export const junk = defineRule({
  id: 'packaging/junk',
  severity: 'warning',
  summary: 'Files that tools left behind are shipped',
  why: 'Caches, logs, local settings and old tarballs are of no use to users, and can give away paths and data of your machine.',
  fix: 'Delete them, or leave them out: by .gitignore, a "files" list in package.json, or .mcpbignore for a bundle.',
  needs: ['target'],
  *check({ target }) {
    const found = new Map<string, string>();
    for (const { files, path } of shippedFiles(target)) {
      const match = JUNK.exec(path);
      if (!match || isAside(path) || isSecretFile(files, path)) continue;
      const name = path.slice(0, match.index + match[0].length);
      if (!found.has(name)) found.set(name, path);
    }
    const [file] = found.values();
    if (file) yield { message: `${some([...found.keys()])} should not be shipped`, at: { file }, secret: true };
  },
});
