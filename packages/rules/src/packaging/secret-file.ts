import { isPlaceholder, isSecretName, type Snapshot } from '@plugproof/core';
import { textOf } from '@plugproof/manifest-schema';
import { defineRule } from '../rule.ts';
import { isAside, shippedFiles } from '../security/shipped.ts';

const NAMES =
  /(?:^|\/)(?:\.env(?:\.(?:local|prod|production|staging))*|\.dev\.vars|\.mcpregistry_\w+|\.npmrc|\.pypirc|[._]netrc|\.git-credentials|\.aws\/credentials|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]+\.(?:pem|key))$/;

export const secretFile = defineRule({
  id: 'packaging/secret-file',
  severity: 'error',
  summary: 'A file of credentials is shipped',
  why: 'Everyone who gets the package gets the file. npm packs a .env or a publisher token unless it is told not to. Examples with placeholders and test fixtures pass.',
  fix: 'Revoke what it holds, and leave it out: list it in .gitignore, and give package.json a "files" list.',
  needs: ['target'],
  *check({ target }) {
    for (const { files, path } of shippedFiles(target)) {
      const held = secretIn(files, path);
      if (held) yield { message: `${path} is shipped, and holds ${held}`, at: { file: path, line: 1 }, secret: true };
    }
  },
});

/** True exactly when this rule reports the file, so that the search of contents need not. */
export const isSecretFile = (files: Snapshot, path: string): boolean => secretIn(files, path) !== undefined;

function secretIn(files: Snapshot, path: string): string | undefined {
  if (!NAMES.test(path) || isAside(path) || /(?:^|\/)(?:examples?|samples?|templates?)\//.test(path)) return undefined;
  const text = files.entry(path)?.kind === 'file' ? (textOf(files, path) ?? '') : '';
  // Even a dummy value shows that the author's own file is packed, so the next release may carry a real one.
  const isBlank = (value: string) => isPlaceholder(value.replace(/dummy|fake/gi, 'v'));
  const isReal = (value = '') => value.length >= 5 && !isBlank(value) && !/^(?:encrypted:|[./~]|false$)/.test(value);
  if (path.includes('.mcpregistry_')) return text.trim() ? 'a token for publishing to the MCP registry' : undefined;
  if (/-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+[\w+/]{40}/.test(text)) return 'a private key';
  if (/\.(?:pem|key)$/.test(path)) return undefined;
  if (path.endsWith('.git-credentials'))
    return isReal(/:\/\/[^:/\s]*:([^@\s]+)@/.exec(text)?.[1]) ? 'a password' : undefined;
  if (path.endsWith('netrc')) return isReal(/\bpassword\s+(\S+)/.exec(text)?.[1]) ? 'a password' : undefined;
  for (const [, name = '', value] of text.matchAll(/^(?:export +|\/\/\S*:)?([\w.-]+) *= *["']?([^\s"']*)/gm)) {
    const password = /^[\w+]+:\/\/[^:/]*:([^@]+)@(?!localhost|127\.)[^/]*\./.exec(value ?? '')?.[1];
    if (isReal(isSecretName(name) ? value : password)) return `a value for ${name}`;
  }
  return undefined;
}
