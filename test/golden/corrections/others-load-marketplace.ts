// Codex and VS Code were said to find no manifest in a Claude Code marketplace. Both read it, and fare as Claude Code does.
export default function correct(stored, fixture) {
  const rows = fixture === 'marketplace' ? stored.json.targets[0].compatibility : [];
  const own = rows.find(({ host }) => host === 'claude-code');
  for (const row of rows.filter(({ host }) => host === 'codex' || host === 'vscode'))
    Object.assign(row, { status: own.status, reasons: own.reasons });
}
