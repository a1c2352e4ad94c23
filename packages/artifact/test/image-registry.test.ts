import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { parseImageReference, spellReference } from '@plugproof/core/internal';
import { executable, folder } from '@plugproof/testkit';
import { imageOf, indexOf, PLATFORM } from '@plugproof/testkit/images';
import { findCredentials } from '../src/ecosystems/oci/credentials.ts';
import { whyNotFollowed } from '../src/ecosystems/oci/http.ts';
import { oci } from '../src/ecosystems/oci/index.ts';
import { parseChallenges } from '../src/ecosystems/oci/login.ts';

const own = imageOf([[['own', '']]], { Cmd: ['own'] });
const BASIC = `Basic ${btoa('ann:pass:word')}`;

async function serve(handle) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const asked = {
      method,
      url,
      authorization: headers.authorization,
      accept: headers.accept,
      body: await text(request),
    };
    seen.push(asked);
    const [status, replyHeaders, body] = handle(asked);
    response.writeHead(status, replyHeaders).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close().closeAllConnections());
  return { seen, host: `127.0.0.1:${server.address().port}` };
}

/** As the public registries are: a token service elsewhere, tokens that run out, and blobs on a third host. */
async function publicRegistry(
  image = own,
  { admits = () => true, usesOfToken = Infinity, tamper = (bytes) => bytes } = {},
) {
  let [token, uses] = [0, 0];
  const blobs = await serve(({ url }) => [200, {}, tamper(image.blobs.get(url.slice(1)))]);
  const tokens = await serve((asked) => {
    if (!admits(asked)) return [401];
    [token, uses] = [token + 1, 0];
    return [200, {}, JSON.stringify({ [asked.method === 'POST' ? 'access_token' : 'token']: `t${token}` })];
  });
  const registry = await serve(({ url, authorization, accept }) => {
    const challenge = `Bearer realm="http://${tokens.host}/token",service="test",scope="repository:acme/notes:pull,push"`;
    if (authorization !== `Bearer t${token}` || ++uses > usesOfToken) return [401, { 'www-authenticate': challenge }];
    const [, kind, reference] = /^\/v2\/acme\/notes\/(\w+)\/(.+)$/.exec(url) ?? [];
    const digest = reference === '1.0.0' ? image.descriptor.digest : reference;
    if (!image.blobs.has(digest)) return [404];
    if (kind === 'blobs') return [307, { location: `http://${blobs.host}/${digest}` }];
    return accept.includes(image.descriptor.mediaType)
      ? [200, { 'docker-content-digest': digest }, image.blobs.get(digest)]
      : [404];
  });
  return { ...registry, blobs, tokens, spec: `${registry.host}/acme/notes:1.0.0` };
}

const contextWith = (files = {}, env = {}) => {
  const HOME = folder(files);
  return { cwd: folder(), env: { HOME, PATH: `${HOME}/bin:/usr/bin:/bin`, TMPDIR: folder(), ...env } };
};
const docker = (config) => ({ '.docker/config.json': config });

test('references are read as Docker reads them', () => {
  const digest = `sha256:${'a'.repeat(64)}`;
  const cases = {
    node: 'docker.io/library/node:latest',
    'mcp/time:1': 'docker.io/mcp/time:1',
    'index.docker.io/node:22': 'docker.io/library/node:22',
    'localhost/a__b/c-d': 'localhost/a__b/c-d:latest',
    'localhost:5000': 'docker.io/library/localhost:5000',
    '[::1]:5000/a': '[::1]:5000/a:latest',
    [`GHCR.io/a/b:v1@${digest}`]: `ghcr.io/a/b@${digest}`,
  };
  for (const [text, full] of Object.entries(cases)) assert.equal(spellReference(parseImageReference(text)), full);
  for (const text of [
    '',
    'Notes',
    'a.io/B',
    'a/../b',
    'a//b',
    'a:',
    'a@sha256:12',
    'https://a.io/b',
    'u:p@a.io/b',
    'a.io:99999/b',
    '-a',
  ])
    assert.equal(parseImageReference(text), undefined, text);
});

test('an anonymous pull gets a token for pulling alone, renews it, and shows it to no other host', async () => {
  const { spec, tokens, blobs } = await publicRegistry(own, { usesOfToken: 2 });
  const { staged } = await oci.install({ specs: [spec] }, contextWith());
  assert.deepEqual(staged.image.root.restrictionsOn('/own'), []);
  assert.deepEqual(
    [...new Set(tokens.seen.map(({ url }) => url))],
    ['/token?service=test&scope=repository%3Aacme%2Fnotes%3Apull'],
  );
  assert.deepEqual(
    blobs.seen.map(({ authorization }) => authorization),
    [undefined, undefined],
  );
});

test('a warm run asks only what the tag stands for, and with a digest asks nothing', async () => {
  const { spec, seen } = await publicRegistry();
  const io = contextWith();
  await oci.install({ specs: [spec] }, io);
  seen.length = 0;
  assert.equal((await oci.install({ specs: [spec] }, io)).status, 'staged');
  assert.deepEqual([...new Set(seen.map(({ method }) => method))], ['HEAD']);
  seen.length = 0;
  assert.equal((await oci.install({ specs: [`${spec}@${own.descriptor.digest}`] }, io)).status, 'staged');
  assert.deepEqual(seen, []);
});

test("this machine's image is found in nested indexes, past attestations and other platforms", async () => {
  const on = (platform) => imageOf([], { Cmd: ['other'] }, { platform });
  const others = [
    on({ os: 'unknown', architecture: 'unknown' }),
    on({ os: 'linux', architecture: 's390x' }),
    on({ ...PLATFORM, os: 'windows' }),
  ];
  const index = indexOf(others[1], indexOf(...others), indexOf(indexOf(...others, own)));
  const { image } = await oci.open((await publicRegistry(index)).spec, contextWith());
  assert.deepEqual([image.config.cmd, image.locked.digest], [['own'], index.descriptor.digest]);
});

test("the user's login is exchanged for a token, wherever it is kept", async () => {
  const admits = ({ authorization, body }) =>
    authorization === BASIC || new URLSearchParams(body).get('refresh_token') === 'fresh';
  const { spec, host, seen } = await publicRegistry(own, { admits });
  const helper = (answer) => ({
    'bin/docker-credential-safe': executable(
      `#!/bin/sh\n[ "$1 $(cat)" = "get ${host}" ] && echo '${JSON.stringify(answer)}'`,
    ),
  });
  const auth = { auth: btoa('ann:pass:word') };
  for (const files of [
    docker(`\ufeff${JSON.stringify({ auths: { [`https://${host}/v1/`]: auth } })}\r\n`),
    docker({ auths: { [host]: { identitytoken: 'fresh' } }, credsStore: 'absent' }),
    { '.config/containers/auth.json': { auths: { [host]: { auth: btoa('no:no') }, [`${host}/acme`]: auth } } },
    {
      ...docker({ credsStore: 'absent', credHelpers: { [host]: 'safe' } }),
      ...helper({ Username: 'ann', Secret: 'pass:word' }),
    },
    { ...docker({ credsStore: 'safe' }), ...helper({ Username: '<token>', Secret: 'fresh' }) },
  ])
    assert.equal((await oci.open(spec, contextWith(files))).image.locked.digest, own.descriptor.digest);
  assert.ok(seen.every(({ authorization }) => authorization !== BASIC));
  await assert.rejects(oci.open(spec, contextWith(docker({ auths: { [`${host}/ac`]: auth } }))), {
    code: 'unavailable',
    message: /or it needs a login$/,
  });
  await assert.rejects(
    oci.open(spec, contextWith(docker('{"auths": secret'))),
    /config\.json: not a valid JSON object$/,
  );
});

test("Docker Hub's login is found under its old address, and a stale one does not keep a public image away", async () => {
  const io = contextWith(docker({ auths: { 'https://index.docker.io/v1/': { auth: btoa('a:b') } } }));
  assert.deepEqual(await findCredentials(parseImageReference('mcp/time'), io), { username: 'a', password: 'b' });
  assert.equal(await findCredentials(parseImageReference('docker.io.example.com/time'), io), undefined);
  const { spec, host } = await publicRegistry(own, { admits: ({ authorization }) => !authorization });
  assert.ok(await oci.open(spec, contextWith(docker({ auths: { [host]: { auth: btoa('a:b') } } }))));
});

test('a registry may take the password itself, and need not name digests; a host that it redirects to gets no login', async () => {
  const asking = [401, { 'www-authenticate': 'Basic realm="x"' }];
  const elsewhere = await serve(() => asking);
  const { host } = await serve(({ url, authorization }) => {
    if (authorization !== BASIC) return asking;
    if (url.includes('moved')) return [302, { location: `http://${elsewhere.host}/` }];
    return [200, {}, own.blobs.get(url.split('/').at(-1).replace('latest', own.descriptor.digest))];
  });
  const io = contextWith(docker({ auths: { [host]: { username: 'ann', password: 'pass:word' } } }));
  assert.equal((await oci.open(`${host}/notes`, io)).image.locked.digest, own.descriptor.digest);
  await assert.rejects(oci.open(`${host}/moved`, io), { message: new RegExp(`${elsewhere.host} answered 401`) });
  assert.ok(elsewhere.seen.every(({ authorization }) => authorization === undefined));
});

test('what is missing, changed, endless or rationed is said plainly', async () => {
  const { host } = await publicRegistry();
  await assert.rejects(oci.open(`${host}/acme/notes:2`, contextWith()), {
    code: 'no-target',
    message: /has no such image$/,
  });
  assert.equal((await oci.install({ specs: [`${host}/acme/notes:2`] }, contextWith())).status, 'unsupported');
  const changed = await publicRegistry(own, { tamper: (bytes) => Buffer.from(bytes.toString().replace('own', 'bad')) });
  await assert.rejects(oci.open(changed.spec, contextWith()), /its configuration should have the digest/);
  const longer = await publicRegistry(own, { tamper: (bytes) => Buffer.concat([bytes, Buffer.alloc(9)]) });
  await assert.rejects(oci.open(longer.spec, contextWith()), /does not have the \d+ bytes/);
  const circle = await serve(({ url }) => [302, { location: url }]);
  await assert.rejects(oci.open(`${circle.host}/a`, contextWith()), /redirects more than 5 times/);
  const busy = await serve(() => [429]);
  await assert.rejects(oci.open(`${busy.host}/a`, contextWith()), /429: too many pulls/);
});

test('plain HTTP is for this machine, and a registry elsewhere cannot send us here', () => {
  const why = (url, registry) => whyNotFollowed(new URL(url), new URL(registry));
  assert.equal(why('https://cdn.example.com/x', 'https://example.com'), undefined);
  assert.equal(why('http://[::1]:1/x', 'http://localhost:2'), undefined);
  for (const url of ['http://example.com/x', 'http://127.0.0.1.example.com/', 'file:///etc/passwd'])
    assert.equal(why(url, 'http://localhost:2'), 'it is not HTTPS');
  for (const url of ['https://localhost/', 'http://2130706433/', 'https://0.0.0.0/', 'https://[::ffff:127.0.0.1]/'])
    assert.equal(why(url, 'https://example.com'), 'it is on this machine');
});

test('a header may hold several challenges, with commas inside quotes', () => {
  const challenges = parseChallenges('Basic realm="a, b", BEARER Realm="https://t/\\"x",service=s');
  assert.deepEqual(Object.fromEntries(challenges.get('bearer')), { realm: 'https://t/"x', service: 's' });
  assert.equal(challenges.get('basic').get('realm'), 'a, b');
});
