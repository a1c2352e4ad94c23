import { type Target, textOf } from '@plugproof/manifest-schema';
import { registryNameOf } from '@plugproof/metadata-sync';
import { isRefused } from '../reported.ts';
import { defineRule, type Hit } from '../rule.ts';

export const mcpName = defineRule({
  id: 'metadata/mcp-name',
  severity: 'error',
  summary: 'The package does not claim the name in server.json',
  why: 'The MCP Registry takes an entry only if the published package names it back: `mcpName` in package.json, or an `mcp-name:` line in a Python README. It finds out after the package is published, so the mistake costs a version.',
  fix: 'Give the name exactly as server.json has it, in the same letter case.',
  needs: ['target'],
  check: ({ target }) => [...inPackageJson(target), ...inReadme(target)],
});

function* inPackageJson(target: Target): Iterable<Hit> {
  const listed = registryNameOf(target, 'npm');
  const claimed = target.packageJson?.mcpName;
  if (!listed || claimed === listed.value || isRefused(target, listed.at)) return;
  const name = listed.value;
  const hint =
    typeof claimed === 'string' && claimed.toLowerCase() === name.toLowerCase() ? ' (letter case counts)' : '';
  yield {
    message:
      claimed === undefined
        ? `package.json has no mcpName, so the registry will refuse ${name}`
        : `mcpName is ${JSON.stringify(claimed)}, but server.json is named "${name}"${hint}`,
    at: { file: 'package.json', pointer: claimed === undefined ? '/name' : '/mcpName' },
    key: 'mcpName',
    fix: `Set "mcpName": "${name}" in package.json.`,
  };
}

function* inReadme(target: Target): Iterable<Hit> {
  const name = registryNameOf(target, 'pypi');
  const { files } = target;
  const readmes = name
    ? (files.list('') ?? []).filter((file) => /^readme/i.test(file) && files.entry(file)?.kind === 'file')
    : [];
  if (!name || readmes.length === 0) return;
  const claims = readmes.flatMap((file) =>
    Array.from(textOf(files, file)?.matchAll(/mcp-name: ([\w./-]*\w)/g) ?? [], (match) => match[1]),
  );
  if (claims.includes(name.value)) return;
  yield {
    message: `${readmes[0]} has no line "mcp-name: ${name.value}", so the registry will refuse the Python package`,
    at: name.at,
    fix: `Add <!-- mcp-name: ${name.value} --> to the README that is published.`,
  };
}
