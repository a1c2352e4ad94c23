import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { test } from 'node:test';
import { sha256 } from '@plugproof/core';
import { findProgram, folder, needs } from '@plugproof/testkit';
import fc from 'fast-check';
import { signedBytes } from '../src/bundle.ts';
import {
  generateKeys,
  KEY_TYPES,
  PREDICATE_TYPE,
  reportOf,
  signerOf,
  signStatement,
  statementOf,
  verifierOf,
  verifyEvidence,
} from '../src/index.ts';

const keys = generateKeys();
const TARBALL = 'the bytes of a tarball';
const archive = {
  kind: 'archive',
  name: 'x.tgz',
  sha256: sha256(TARBALL),
  dirHash: sha256('a'),
  contentDigest: 'sha256:b',
};
const confined = { name: 'notes', outcome: 'probed', sandbox: { backend: 'unshare', verified: true } };

const statement = ({ verdict = 'pass', servers = [confined], ...more } = {}) =>
  statementOf({
    createdAt: '2026-01-01T00:00:00.000Z',
    artifacts: [archive],
    report: { verdict, waived: [], targets: [{ name: 'é', path: '.', verdict, servers }], ...more },
  });
const signed = (content = statement(), pair = keys) => signStatement(content, signerOf(pair.privateKey));
const check = (bundle, wanted = {}) =>
  verifyEvidence(bundle, { verifier: verifierOf(keys.publicKey), candidates: [archive], ...wanted });
const codes = ({ checks }) => checks.flatMap(({ code }) => code ?? []);
const withEnvelope = (bundle, change) => ({ ...bundle, dsseEnvelope: { ...bundle.dsseEnvelope, ...change } });

test('the signed bytes count bytes, not characters', () => {
  assert.equal(signedBytes('t', Buffer.from('é')).toString(), 'DSSEv1 1 t 2 é');
});

for (const type of KEY_TYPES) {
  test(`${type} evidence verifies, with signature, subject and verdict apart`, async () => {
    const pair = generateKeys(type);
    const result = await check(await signed(statement(), pair), { verifier: verifierOf(pair.publicKey) });
    assert.equal(result.ready, true);
    assert.deepEqual(
      result.checks.map(({ name }) => name),
      ['signature', 'subject', 'verdict'],
    );
  });

  test(
    `cosign accepts a bundle signed with ${type}, offline, for that tarball only`,
    needs('cosign', 'bwrap'),
    async () => {
      const pair = generateKeys(type);
      const cwd = folder({
        'x.json': await signed(statement(), pair),
        'x.pub': pair.publicKey,
        'x.tgz': TARBALL,
        'y.tgz': 'other',
      });
      const cosign = (file) =>
        spawnSync(
          findProgram('bwrap'),
          [
            ...'--unshare-net --ro-bind / / --dev /dev'.split(' '),
            findProgram('cosign'),
            ...`verify-blob-attestation --key x.pub --bundle x.json --type ${PREDICATE_TYPE} --insecure-ignore-tlog ${file}`.split(
              ' ',
            ),
          ],
          { cwd, env: { HOME: cwd }, encoding: 'utf8' },
        );
      const accepted = cosign('x.tgz');
      assert.equal(accepted.status, 0, accepted.stderr);
      assert.notEqual(cosign('y.tgz').status, 0);
    },
  );
}

test('an edited payload, another key and another target are told apart', async () => {
  const forged = withEnvelope(await signed(statement({ verdict: 'fail' })), {
    payload: (await signed()).dsseEnvelope.payload,
  });
  const results = [
    await check(forged),
    await check(await signed(statement(), generateKeys('p256'))),
    await check(await signed(), { candidates: [{ kind: 'archive', name: 'y.tgz', sha256: sha256('y') }] }),
  ];
  assert.deepEqual(results.map(codes), [['bad-signature'], ['other-key'], ['other-subject']]);
  assert.deepEqual(
    results.map(({ ready }) => ready),
    [false, false, false],
  );
  assert.equal(results[0].statement, undefined);
});

test('the unsigned key hint decides nothing', async () => {
  const [ours, theirs] = [await signed(), await signed(statement(), generateKeys())];
  assert.equal((await check({ ...theirs, verificationMaterial: ours.verificationMaterial })).ready, false);
  assert.equal((await check({ ...ours, verificationMaterial: theirs.verificationMaterial })).ready, true);
});

test('only a gate that passed is ready, and only for a target', async () => {
  for (const verdict of ['fail', 'refused', 'incomplete', 'ready', null]) {
    assert.deepEqual(codes(await check(await signed(statement({ verdict })))), ['not-ready'], verdict);
  }
  assert.equal((await check(await signed(), { candidates: [] })).ready, false);
});

test('a pass that plugproof 0.1 signed is not ready if a server failed, a check was missed or areas were left out', async () => {
  const codesOf = async (report, wanted) => codes(await check(await signed(statement(report)), wanted));
  const servers = [confined, { name: 'dead', outcome: 'failed' }];
  const waived = (by, server = 'dead') => [
    { rule: 'protocol/start-failed', severity: 'error', target: '.', server, waiver: { by, reason: 'Known' } },
  ];
  assert.deepEqual(await codesOf({ servers }, { allowPartial: true }), ['not-ready']);
  assert.deepEqual(await codesOf({ servers, waived: waived('baseline') }), ['not-ready']);
  assert.deepEqual(await codesOf({ servers, waived: waived('waiver', 'notes') }), ['not-ready']);
  assert.deepEqual(await codesOf({ servers, waived: waived('waiver') }), []);
  assert.deepEqual(await codesOf({ servers: [{ ...servers[1], failureWaived: true }] }), []);
  assert.deepEqual(await codesOf({ notChecked: [{ what: 'a', reason: 'b', required: true }] }), ['not-ready']);
  const only = { notChecked: [{ what: 'the other areas', reason: '--only manifest,security' }] };
  assert.deepEqual([await codesOf(only), await codesOf(only, { allowPartial: true })], [['partial'], []]);
});

test('what the same key signed for another purpose is not evidence', async () => {
  const good = statement();
  for (const change of [
    { predicateType: 'urn:other' },
    { _type: 'x' },
    { predicate: { ...good.predicate, formatVersion: 2 } },
    { predicate: { formatVersion: 1 } },
  ]) {
    assert.deepEqual(codes(await check(await signed({ ...good, ...change }))), ['malformed']);
  }
});

test('both base64 alphabets are read, and nothing else', async () => {
  const bundle = await signed();
  const { payload, signatures } = bundle.dsseEnvelope;
  const urlSafe = (text) => Buffer.from(text, 'base64').toString('base64url');
  assert.equal(
    (
      await check(
        withEnvelope(bundle, { payload: urlSafe(payload), signatures: [{ sig: urlSafe(signatures[0].sig) }] }),
      )
    ).ready,
    true,
  );
  assert.deepEqual(codes(await check(withEnvelope(bundle, { payload: `${payload}!` }))), ['malformed']);
});

test('a sandbox counts only if it was verified, and a runtime only if it was detected', async () => {
  const demand = async (server, wanted) => codes(await check(await signed(statement({ servers: [server] })), wanted));
  const custom = (runtime) => ({ ...confined, sandbox: { backend: 'custom', verified: false, runtime } });
  assert.deepEqual(await demand(confined, { requireSandbox: true }), []);
  assert.deepEqual(await demand(custom(), { requireSandbox: true }), ['no-sandbox']);
  assert.deepEqual(await demand({ name: 'notes', outcome: 'not-started' }, { requireSandbox: true }), ['no-sandbox']);
  assert.deepEqual(await demand(custom({ detected: 'gvisor' }), { requireRuntime: 'gVisor' }), []);
  assert.deepEqual(await demand(custom({ declared: 'gvisor' }), { requireRuntime: 'gvisor' }), ['other-runtime']);
  assert.deepEqual(await demand(confined, { requireRuntime: 'docker' }), ['other-runtime']);
});

test('a runtime with no name demands that every server was probed, and a server counts once', async () => {
  const checked = async (...servers) => check(await signed(statement({ servers })), { requireRuntime: true });
  assert.deepEqual(codes(await checked(confined, { ...confined, outcome: 'not-started' })), ['not-run']);
  const { ready, checks } = await checked(confined, confined);
  assert.deepEqual([ready, checks[2].message], [true, 'the gate passed (1 of 1 server probed)']);
});

test('evidence that is too old, or from the future, fails a maximum age', async () => {
  const at = async (now) => codes(await check(await signed(), { maxAgeMs: 86_400_000, now: new Date(now) }));
  assert.deepEqual(
    [await at('2026-01-01T23:00Z'), await at('2026-01-02T01:00Z'), await at('2025-12-31T00:00Z')],
    [[], ['too-old'], ['too-old']],
  );
});

test('a key of the wrong half or kind is refused without being quoted', () => {
  const p384 = generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey;
  assert.throws(() => signerOf(keys.publicKey), /this is a public key/);
  assert.throws(() => verifierOf(keys.privateKey), /this is a private key/);
  assert.throws(() => signerOf(p384.export({ type: 'pkcs8', format: 'pem' })), /got secp384r1/);
  assert.throws(
    () => signerOf(p384.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'pass' })),
    /encrypted/,
  );
  assert.throws(() => signerOf('hunter22', 'k'), { code: 'usage', message: 'k: not a private key in PEM form' });
});

test('the report can be read without a key', async () => {
  assert.deepEqual(reportOf(await signed()), statement().predicate.report);
  assert.throws(() => reportOf({}), { code: 'malformed' });
});

test('no value in any field of the envelope makes verification throw or pass', async () => {
  const bundle = await signed();
  const value = fc.oneof(
    fc.jsonValue(),
    fc.base64String(),
    fc.base64String().map((sig) => [{ sig }]),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('payload', 'payloadType', 'signatures'),
      value,
      async (key, other) => !(await check(withEnvelope(bundle, { [key]: other }))).ready,
    ),
    { seed: 7, numRuns: 200 },
  );
});

test('a hook must have run, and in a verified sandbox, where a server must', async () => {
  const failing = async (hook, wanted) => {
    const targets = [{ name: 'a', path: '.', verdict: 'pass', servers: [], hooks: [{ event: 'Stop', ...hook }] }];
    const { checks } = await check(await signed(statement({ targets })), wanted);
    return checks.filter(({ status }) => status === 'fail').map(({ code }) => code);
  };
  const both = { requireRuntime: true, requireSandbox: true };
  const { sandbox } = confined;
  assert.deepEqual(await failing({ outcome: 'ran', sandbox }, both), []);
  assert.deepEqual(await failing({ outcome: 'ran', sandbox }, { requireRuntime: 'gvisor' }), ['other-runtime']);
  assert.deepEqual(await failing({ outcome: 'not-started' }, both), ['no-sandbox', 'not-run']);
  assert.deepEqual(await failing({ outcome: 'failed', sandbox }, {}), ['not-ready']);
  assert.deepEqual(await failing({ outcome: 'failed', failureWaived: true, sandbox }, both), ['not-run']);
});
