// Installs the workspace and builds the CLI, with nothing but Node and npm. Each step is skipped when it is up to date.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, ROOT, run } from './shell.mjs';

const STAMP = join(ROOT, 'node_modules/.plugproof-installed');
// The build writes this file last, so one that failed half-way is made again.
const BUILT = join(dirname(CLI), 'THIRD-PARTY-LICENSES.txt');
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt(STAMP) < changedAt(join(ROOT, 'pnpm-lock.yaml'))) {
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const options = [
    '--frozen-lockfile',
    '--ignore-scripts',
    '--prod=false',
    '--config.confirm-modules-purge=false',
    '--loglevel=error',
  ];
  console.error('Installing the workspace…');
  // Inside `npm install --global git+…` these would send npx's own install to the wrong place.
  run('npx', ['--yes', packageManager, 'install', ...options], {
    env: { npm_config_global: undefined, npm_config_prefix: undefined },
  });
  writeFileSync(STAMP, '');
}

const packages = readdirSync(join(ROOT, 'packages')).map((name) => join(ROOT, 'packages', name));
const sources = [...packages, join(ROOT, 'apps/cli')]
  .map((folder) => join(folder, 'src'))
  .filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.ts'));

// Asking turbo whether anything changed would take longer than most commands that `npm start` then runs.
if ([STAMP, ...sources].some((path) => changedAt(path) > changedAt(BUILT))) {
  console.error('Building plugproof…');
  // turbo restores a cached build over whatever is there.
  rmSync(dirname(CLI), { recursive: true, force: true });
  run('turbo', ['run', 'build', '--filter=plugproof', '--output-logs=errors-only']);
  utimesSync(BUILT, new Date(), new Date());
}
