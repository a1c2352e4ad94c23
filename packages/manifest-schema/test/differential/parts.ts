/** Building blocks of the fixtures. `NAME` becomes the fixture's name. What starts leaves a mark in the scratch home. */

export const BOM = '\ufeff';
export const CLAUDE = '.claude-plugin/plugin.json';
export const CODEX = '.codex-plugin/plugin.json';

export const mark = (id) => `touch "$HOME/marks/NAME.${id}"`;
export const server = (id = 's', more = {}) => ({ command: 'sh', args: ['-c', mark(`server.${id}`)], ...more });
export const remote = (more = {}) => ({ type: 'http', url: 'http://127.0.0.1:8999/NAME', ...more });
export const script = (id) => `#!/bin/sh\n${mark(id)}\n`;
export const handler = (id = 'a', more = {}) => ({ type: 'command', command: mark(`hook.${id}`), ...more });
export const events = (...handlers) => ({ SessionStart: [{ hooks: handlers.length > 0 ? handlers : [handler()] }] });
export const skill = (name, rest = 'description: Does a thing.') => `---\nname: ${name}\n${rest}\n---\nBody.\n`;
export const utf16 = (text) => Buffer.from(BOM + text, 'utf16le');

/** Codex falls back on Claude Code's manifest, so this one is put to both. */
export const manifest = (fields, files = {}) => ({
  [CLAUDE]: typeof fields === 'string' ? fields : { name: 'NAME', ...fields },
  'skills/one/SKILL.md': skill('one'),
  ...files,
});
export const plugin = (files) => ({ [CLAUDE]: { name: 'NAME' }, ...files });
export const withSkill = (text) => plugin({ 'skills/one/SKILL.md': text });
export const withServers = (content, files) => plugin({ '.mcp.json': content, ...files });
/** The entry under test, beside a sound one. */
export const withEntry = (entry, files) => withServers({ mcpServers: { s: entry, ok: server('ok') } }, files);
export const withHooks = (content, files) => plugin({ 'hooks/hooks.json': content, ...files });
export const withHandler = (tested, files) => withHooks({ hooks: events(tested, handler('ok')) }, files);
