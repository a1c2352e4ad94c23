export const HOST_NAMES = {
  codex: 'Codex',
  'claude-code': 'Claude Code',
  'claude-desktop': 'Claude Desktop',
  cursor: 'Cursor',
  vscode: 'VS Code',
  cline: 'Cline',
  windsurf: 'Windsurf',
  'gemini-cli': 'Gemini CLI',
  'copilot-cli': 'Copilot CLI',
} as const;
export type HostId = keyof typeof HOST_NAMES;
export const HOST_IDS = Object.keys(HOST_NAMES) as readonly HostId[];
