// One line a host, named after its id in `HOST_NAMES`.

export { host as 'claude-code' } from './claude-code/index.ts';
export { host as 'claude-desktop' } from './claude-desktop/index.ts';
export { host as cline } from './cline/index.ts';
export { host as codex } from './codex/index.ts';
export { host as 'copilot-cli' } from './copilot-cli/index.ts';
export { host as cursor } from './cursor/index.ts';
export { host as 'gemini-cli' } from './gemini-cli/index.ts';
export { host as vscode } from './vscode/index.ts';
export { host as windsurf } from './windsurf/index.ts';
