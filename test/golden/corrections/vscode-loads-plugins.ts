// VS Code was said to load no plugin. It takes the layouts of Copilot and of Claude Code, but not that of Codex.
export default function correct(stored) {
  if (typeof stored !== 'object' || stored === null) return;
  const row = stored.compatibility?.find?.(({ host }) => host === 'vscode');
  if (row && stored.formats?.includes('claude-code')) Object.assign(row, { status: 'loads', reasons: [] });
  else if (row && stored.formats?.includes('codex')) row.reasons = ['Copilot finds no manifest here'];
  for (const value of Object.values(stored)) correct(value);
}
