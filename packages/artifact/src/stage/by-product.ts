import { extname } from 'node:path';

/** How plugproof's own output begins, by extension. None of these is a kind of file that a runtime executes. */
const OUTPUT: Readonly<Record<string, RegExp>> = {
  '.json': /^\{\s*"(?:formatVersion"|mediaType":\s*"application\/vnd\.dev\.sigstore)/,
  '.jsonl': /^\{(?=.*"session":)(?=.*"seq":)/,
  '.log': /^\{(?=.*"session":)(?=.*"seq":)/,
  '.sarif': /plugproof/,
  '.xml': /<testsuites[^>]*plugproof/,
  '.html': /<meta name="generator" content="plugproof/,
  '.md': /^.*plugproof|^# .*\n\n\*\*(?:PASS|FAIL|INCOMPLETE)\*\* \xc2\xb7 /,
  '.pdf': /^%PDF/,
};

/**
 * Whether a file in the working folder was left by an earlier run. If it counted, keeping a plan or a report beside
 * the server would make an approval stale.
 */
export function isByProduct(path: string, start: Buffer): boolean {
  const extension = extname(path);
  // Python checks such a cache against its source, which does count.
  if (extension === '.pyc') return path.includes('__pycache__') && start.length > 8 && start.readUInt32LE(4) === 0;
  const mark = OUTPUT[extension];
  if (!mark || /node_modules|(?:package|plugin)\.json$|SKILL\.md$/.test(path)) return false;
  // A shell makes the file for `> plan.json` before the command starts.
  return start.length === 0 || mark.test(start.toString('latin1', 0, 2048));
}
