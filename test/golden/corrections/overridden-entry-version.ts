// Claude Code takes a plugin's version from its manifest, so an entry that says another misleads and stops no update.
export default (run, fixture) => {
  if (fixture !== 'marketplace') return;
  const finding = run.json.findings.find(({ rule }) => rule === 'metadata/version-mismatch');
  finding.severity = 'warning';
  // The entry is ahead of the manifest, and `sync` lowers no version.
  finding.fix = 'Choose the version: `plugproof sync --to VERSION --write`.';
  const target = run.json.targets.find(({ path }) => path === finding.target);
  target.verdict = 'pass';
  Object.assign(
    target.areas.find(({ area }) => area === 'metadata'),
    { status: 'warn', errors: 0, warnings: 1 },
  );
};
