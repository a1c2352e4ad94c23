import { defineRule } from '../rule.ts';
import { shippedFiles } from '../security/shipped.ts';
import { someOf } from './words.ts';

/** A forbidden character, a dot or space at the end of a name, or the name of a device, with any ending. */
const REFUSED = /[<>:"|?*\\\x00-\x1f]|[. ](?=\/|$)|(?<=^|\/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?=[./]|$)/i;

export const windowsName = defineRule({
  id: 'compatibility/windows-name',
  severity: 'warning',
  summary: 'A file has a name that Windows cannot hold',
  why: 'Git for Windows refuses to check out the whole repository, so no plugin in it can be installed there. From an archive, the file is lost or renamed.',
  fix: 'Rename it. Avoid < > : " | ? * \\, a dot or space at the end, and device names such as nul and aux.',
  needs: ['target'],
  *check({ target }) {
    // A folder's name is one cause, however many files it holds.
    const names = new Map<string, string>();
    for (const { path } of shippedFiles(target)) {
      const index = path.search(REFUSED);
      if (index < 0) continue;
      const name = path.slice(0, `${path}/`.indexOf('/', index));
      if (!names.has(name)) names.set(name, path);
    }
    const [file] = names.values();
    if (file) yield { message: `Windows cannot hold ${someOf([...names.keys()])}`, at: { file } };
  },
});
