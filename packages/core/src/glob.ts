/**
 * Matches paths against globs with `*`, `**` and `?`. A glob also covers all that is below what it names, and one
 * without a slash matches at any depth, as in .gitignore.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => {
    const bare = glob.replace(/^\.\//, '').replace(/(?<=.)\/+$/, '');
    const body = bare.replace(/\*\*+\/|\*\*+|[*?]|[$()+.[\\\]^{|}]/g, (token) => {
      if (token.startsWith('**')) return token.endsWith('/') ? '(?:.*/)?' : '.*';
      if (token === '*') return '[^/]*';
      return token === '?' ? '[^/]' : `\\${token}`;
    });
    const anchored = glob.startsWith('./') || bare.includes('/');
    return new RegExp(`${anchored ? '^' : '(?:^|/)'}${body}(?:/|$)`, 's');
  });
  return (path) => patterns.some((pattern) => pattern.test(path));
}
