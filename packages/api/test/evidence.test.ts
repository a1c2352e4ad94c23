import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openSource, packTarball } from '@plugproof/artifact';
import { folder, needs, writeFiles } from '@plugproof/testkit';
import { inspectRelease } from '../../engine/src/attest/release.ts';
import { assertKeyHidden, prepareSigning } from '../../engine/src/attest/signing.ts';
import { writeEvidence } from '../../engine/src/attest/write.ts';
import { withContext } from '../src/context.ts';
import { keygen } from '../src/keygen.ts';
import { verify } from '../src/verify.ts';

const keys = folder();
await keygen({ cwd: keys, out: 'release' });
const [sign, key] = [join(keys, 'release.key'), join(keys, 'release.pub')];
const PEM = readFileSync(sign, 'utf8');
const evidence = 'e.sigstore.json';
const report = { verdict: 'pass', waived: [], targets: [{ verdict: 'pass', servers: [] }] };
const PACKAGE = {
  'package.json': { name: 'notes', version: '1.0.0', files: ['dist'] },
  '.gitignore': 'dist\n',
  'src/a.js': 'source',
  'dist/a.js': 'built',
};

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.test', ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    encoding: 'utf8',
  }).trim();

function repository(tag = 'v1.0.0') {
  const cwd = folder(PACKAGE);
  for (const args of [['init', '-q'], ['add', '.'], ['commit', '-qm', 'Release'], ...(tag ? [['tag', tag]] : [])])
    git(cwd, ...args);
  return cwd;
}

/** The signing steps of a gate, around `meanwhile` in place of the test itself. */
const signed = (cwd, { target = '.', written = [], meanwhile = () => {}, ...options } = {}) =>
  withContext('gate', { cwd, audit: options.audit }, async (context) => {
    const signing = prepareSigning({ sign, evidence, written, ...options }, context);
    const source = await openSource(target, context);
    const release = await inspectRelease(
      signing,
      { sources: [source], packages: [{ source, dir: '' }], written },
      context,
    );
    meanwhile();
    return writeEvidence(release, { report }, context).finally(() => source.close());
  });

const verified = (cwd, target = '.', options = {}) => verify({ cwd, evidence, key, targets: [target], ...options });
const complaint = async (...args) =>
  (await verified(...args)).checks
    .filter(({ status }) => status !== 'pass')
    .map(({ message }) => message)
    .join();

async function tarballOf(cwd) {
  const file = join(folder(), 'notes.tgz');
  const source = await openSource('.', { cwd, env: process.env });
  writeFileSync(file, await packTarball(await source.packed('')));
  return file;
}

test('keygen keeps the private key private, and never replaces or half writes a pair', async () => {
  if (process.platform !== 'win32') assert.equal(statSync(sign).mode & 0o777, 0o600);
  await assert.rejects(keygen({ cwd: keys, out: 'release' }), { code: 'usage', message: /already exists/ });
  assert.equal(readFileSync(sign, 'utf8'), PEM);
  const cwd = folder({ 'k.pub': 'mine' });
  await assert.rejects(keygen({ cwd, out: 'k' }), { code: 'usage' });
  assert.deepEqual(readdirSync(cwd), ['k.pub']);
  await keygen({ cwd, out: 'keys/k' });
  assert.deepEqual(readdirSync(join(cwd, 'keys')), ['k.key', 'k.pub']);
});

test('evidence of a clean, tagged package verifies against the folder and its tarball', needs('git'), async () => {
  const cwd = repository();
  const { predicate, subject } = await signed(cwd, { audit: 'audit.jsonl', written: ['report.md'] });
  assert.deepEqual(predicate.artifacts[0].git, {
    commit: git(cwd, 'rev-parse', 'HEAD'),
    tags: ['v1.0.0'],
    clean: true,
  });
  assert.deepEqual(
    subject.map(({ digest }) => Object.keys(digest).join()),
    ['sha256', 'dirHash', 'dirHash'],
  );
  writeFiles(cwd, { 'report.md': 'written last' });
  assert.equal(await complaint(cwd, '.', { audit: 'audit.jsonl' }), '');
  assert.match((await verified(cwd, await tarballOf(cwd))).checks[1].message, /is the tarball that was tested/);
  assert.equal(
    (await signed(cwd, { audit: 'audit.jsonl', written: ['report.md'] })).predicate.artifacts[0].git.clean,
    true,
  );
  renameSync(join(cwd, evidence), join(cwd, 'moved.json'));
  assert.equal(await complaint(cwd, '.', { evidence: 'moved.json' }), '');
});

test(
  'any change to a folder is refused: content, a new file, a mode, a link or ignored build output',
  needs('git'),
  async () => {
    for (const [change, message] of [
      [(cwd) => writeFiles(cwd, { 'src/a.js': 'other' }), /digest differs/],
      [(cwd) => writeFiles(cwd, { 'new.js': '' }), /digest differs/],
      [
        (cwd) => git(cwd, 'update-index', '--chmod=+x', 'src/a.js') || chmodSync(join(cwd, 'src/a.js'), 0o755),
        /execute bit/,
      ],
      [(cwd) => symlinkSync('src/a.js', join(cwd, 'link')), /symbolic link/],
      [(cwd) => writeFiles(cwd, { 'dist/a.js': 'other' }), /git ignores and npm ships/],
    ]) {
      const cwd = repository();
      await signed(cwd);
      change(cwd);
      assert.match(await complaint(cwd), message);
    }
  },
);

test('evidence of an archive is of its very bytes', async () => {
  const [cwd, target] = [folder(), await tarballOf(folder(PACKAGE))];
  assert.equal((await signed(cwd, { target })).predicate.artifacts[0].git, undefined);
  assert.equal(await complaint(cwd, target), '');
  const bytes = readFileSync(target);
  // The gzip header's time.
  bytes[4] ^= 1;
  writeFileSync(target, bytes);
  assert.match(await complaint(cwd, target), /same files, but is another archive/);
});

test('a dirty or untagged tree is refused unless that is allowed, and then it is recorded', needs('git'), async () => {
  const cwd = writeFiles(repository(''), { 'src/a.js': 'edited' });
  await assert.rejects(signed(cwd), { code: 'refused', message: /dirty.*src\/a\.js.*no tag/ });
  await assert.rejects(signed(cwd, { allowDirty: true }), { code: 'refused', hint: /pass --allow-untagged,/ });
  assert.equal(existsSync(join(cwd, evidence)), false);
  const { predicate } = await signed(cwd, { allowDirty: true, allowUntagged: true });
  assert.deepEqual(
    [predicate.allowDirty, predicate.allowUntagged, predicate.artifacts[0].git.clean],
    [true, true, false],
  );
});

test('files that change during the test are not signed', async () => {
  const cwd = folder(PACKAGE);
  const meanwhile = () => writeFiles(cwd, { 'dist/a.js': 'other' });
  await assert.rejects(signed(cwd, { meanwhile }), { code: 'not-written', message: /changed while/ });
  assert.equal(existsSync(join(cwd, evidence)), false);
});

test('a key in a variable is taken out of the environment, in each of its spellings', async () => {
  for (const KEY of [PEM, PEM.replaceAll('\n', '\\n'), Buffer.from(PEM).toString('base64')]) {
    await withContext('gate', { cwd: folder(), env: { KEY, COPY: KEY, OTHER: 'x' } }, async (context) => {
      const signing = prepareSigning({ signEnv: 'KEY', evidence }, context);
      assert.deepEqual(signing.env, { OTHER: 'x' });
      assert.throws(() => assertKeyHidden(signing, { variables: ['OTHER', 'COPY'] }), {
        code: 'usage',
        message: /^COPY/,
      });
    });
  }
});

test('a key that would be shipped, mounted or overwritten is refused', async () => {
  const cwd = folder({ ...PACKAGE, 'dist/k.key': PEM });
  await assert.rejects(signed(cwd, { sign: 'dist/k.key' }), { code: 'usage', message: /files that \. ships/ });
  await assert.rejects(signed(cwd, { evidence: sign }), { code: 'usage' });
  await assert.rejects(signed(cwd, { written: [sign] }), { code: 'usage' });
  await withContext('gate', { cwd }, async (context) => {
    const signing = prepareSigning({ sign, evidence }, context);
    assertKeyHidden(signing, { mounts: [cwd] });
    assert.throws(() => assertKeyHidden(signing, { mounts: [keys] }), { code: 'usage' });
  });
});

test('bad signing and verifying arguments are usage errors that never quote a key', async () => {
  const cwd = folder(PACKAGE);
  const isUsage = (error) => error.code === 'usage' && !error.message.includes(PEM.split('\n')[1]);
  for (const options of [
    { sign: undefined },
    { evidence: undefined },
    { evidence: 'no/e.json' },
    { sign: 'none.key' },
    { sign: key },
    { sign: PEM },
    { signEnv: 'K' },
    { sign: undefined, signEnv: PEM },
  ]) {
    await assert.rejects(signed(cwd, options), isUsage, JSON.stringify(Object.keys(options)));
  }
  await signed(cwd);
  for (const options of [{ key: undefined }, { key: sign }, { targets: [] }, { maxAge: '30' }]) {
    await assert.rejects(verified(cwd, '.', options), isUsage);
  }
});

test('a log must hold the signed head, and verifying never adds to it', async () => {
  const cwd = folder(PACKAGE);
  const [audit, other] = [join(folder(), 'a.jsonl'), join(folder(), 'b.jsonl')];
  await signed(cwd, { audit: other });
  await signed(cwd, { audit });
  const before = readFileSync(audit, 'utf8');
  assert.equal((await verified(cwd, '.', { audit, maxAge: '1h' })).verdict, 'pass');
  assert.equal(readFileSync(audit, 'utf8'), before);
  assert.match(await complaint(cwd, '.', { audit: other }), /does not hold the signed event/);
  appendFileSync(audit, before.slice(0, 40));
  assert.equal((await verify({ cwd, audit })).verdict, 'incomplete');
});

test('a command that fails still ends its session, without its secrets; with no log, nothing runs', async () => {
  const cwd = folder();
  const env = { NOTES_TOKEN: 'q8Zr2LmX0pT7vB4nK1sD' };
  await assert.rejects(
    withContext('gate', { cwd, env, audit: 'a.jsonl' }, () => Promise.reject(new Error(`bad ${env.NOTES_TOKEN}`))),
  );
  const events = readFileSync(join(cwd, 'a.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    events.map(({ type, data }) => [type, data.outcome, data.reason]),
    [
      ['start', 'ok', undefined],
      ['end', 'failed', 'bad [redacted]'],
    ],
  );
  await assert.rejects(
    withContext('gate', { cwd, audit: 'no/a.jsonl' }, () => assert.fail('ran')),
    { code: 'usage' },
  );
});
