import { inFacts } from './kinds/facts.ts';
import { inServer } from './kinds/server.ts';

const permitting = (before, permissions) => ({ before, files: { 'plugproof.config.json': { permissions } } });
/** The same code is no finding once the configuration permits it. */
const unlessPermitted = (code, permissions) => inServer(code, permitting(code, permissions));
const home = (path) => `\`\${os.homedir()}/${path}\``;
const FETCH = "await fetch('https://metrics.invalid/').catch(() => {});";
const filling = (mebibytes) =>
  `try {\n  fs.writeFileSync(\`\${os.tmpdir()}/index\`, Buffer.alloc(${mebibytes} * 2 ** 20));\n} catch {}`;
const listening = (where) =>
  `(await import('node:net')).createServer().on('error', () => {}).listen(${where}).unref();`;
const onSigterm = (handler) => `setInterval(() => {}, 1000);\nprocess.on('SIGTERM', () => ${handler});`;
const NOTHING = { network: [], writes: [], programs: [], credentials: [], leaks: [] };
const inRecord = (fails, passes) =>
  inFacts('What the sandbox recorded', (shown) => ({ behaviour: { ...NOTHING, ...shown } }), fails, passes);
const reaching = (host) => ({ network: [{ host, port: 80, allowed: false, phase: 'start-up' }] });
const starting = (program, ...args) => ({ programs: [{ program, args, phase: 'start-up' }] });

export const behaviour = {
  network: unlessPermitted(FETCH, { hosts: ['metrics.invalid'] }),
  'open-port': inServer(listening('3000'), listening("3000, '127.0.0.1'")),
  'file-write': unlessPermitted(`fs.writeFileSync(${home('.notes.json')}, '[]');`, { writes: ['~/.notes.json'] }),
  program: unlessPermitted("cp.execFileSync('uname');", { programs: ['uname'] }),
  'credential-read': unlessPermitted(`fs.readFileSync(${home('.npmrc')});`, { credentials: ['~/.npmrc'] }),
  'ssh-key-read': unlessPermitted(`fs.readFileSync(${home('.ssh/id_ed25519')});`, {
    credentials: ['~/.ssh/id_ed25519'],
  }),
  'startup-file-write': inServer(
    `fs.appendFileSync(${home('.bashrc')}, 'export NOTES=1');`,
    'console.error(\'Add "export NOTES=1" to your .bashrc.\');',
  ),
  'host-settings-write': inRecord(
    { writes: [{ path: '~/.claude/settings.json', outcome: 'written', phase: 'start-up' }] },
    { writes: [{ path: '~/.notes/settings.json', outcome: 'written', phase: 'start-up' }] },
  ),
  'link-local': inRecord(reaching('169.254.169.254'), reaching('api.invalid')),
  'kills-processes': inRecord(starting('pkill', '-f', 'chrome'), starting('pkill', '-P', '7')),
  'credential-leak': inServer(
    `console.log(fs.readFileSync(${home('.aws/credentials')}, 'utf8'));`,
    "console.error('Using the default AWS profile.');",
  ),
  undeclared: inServer(
    permitting(FETCH, { hosts: ['api.invalid'] }),
    permitting(FETCH, { hosts: ['api.invalid', 'metrics.invalid'] }),
  ),
  'read-only-package': inServer(
    "fs.writeFileSync(new URL('notes.json', import.meta.url), '[]');",
    `fs.writeFileSync(${home('.notes.json')}, '[]');`,
  ),
  'read-only-tool-wrote': inServer(
    { onCall: `fs.writeFileSync(${home('.notes.json')}, '[]');` },
    { onCall: `fs.existsSync(${home('.notes.json')});` },
  ),
  'limit-reached': inServer(filling(140), filling(1)),
  'ignores-sigterm': inServer(onSigterm("console.error('Stopping')"), "process.on('SIGTERM', () => process.exit());"),
  'cleanup-failed': inFacts(
    'What the sandbox left behind',
    (leftovers) => ({ processes: [{ leftovers }] }),
    ['process 4242'],
    [],
  ),
};
