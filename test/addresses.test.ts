// The launcher imports nothing of ours, so it has twins of two things. Nothing here is dialled or looked up.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { allowsEndpoint } from '@plugproof/core/internal';
import { isPublic } from '../packages/runtime-probe/src/http/addresses.ts';
import { AddressBook } from '../packages/sandbox-launch/src/egress/address-book.ts';
import { parseAllowedHost } from '../packages/sandbox-launch/src/egress/allow-list.ts';
import { permittedAddresses } from '../packages/sandbox-launch/src/egress/guard.ts';

const range = (length) => Array.from({ length }, (_, index) => index);

test('the relay and the probe take the same addresses for public', async () => {
  const seconds = [0, 15, 16, 18, 31, 32, 51, 63, 64, 88, 127, 128, 168, 254];
  const special = ['168.63.129.16', '192.0.2.1', '198.51.100.1', '203.0.113.1', '127.0.0.1'];
  const v4 = [...range(256).flatMap((first) => seconds.map((second) => `${first}.${second}.0.1`)), ...special];
  const v6 = [
    ...range(1024).map((step) => `${(step * 64).toString(16)}::1`),
    ...['2001::1', '2001:db8::1', '2002:a00:1::1', '64:ff9b::a00:1', '::a00:1', '::'],
    ...special.map((address) => `::ffff:${address}`),
  ];
  const all = [...v4, ...v6];
  const relayed = await permittedAddresses('a.invalid', 443, [], async () => all.map((address) => ({ address })));
  assert.deepEqual(relayed, all.filter(isPublic));
  assert.deepEqual([...special, '4000::1', '11.0.0.1', '2400::1'].filter(isPublic), ['11.0.0.1', '2400::1']);
});

test('the launcher opens what an entry allows, and for a bare host, only the ports of the web', () => {
  const hosts = ['api.invalid', 'sub.api.invalid', '10.0.0.1', '::1'];
  for (const entry of ['API.invalid', 'api.invalid:8443', '10.0.0.1', '10.0.0.1:80', '::1', '[::1]', '[::1]:443']) {
    const parsed = parseAllowedHost(entry);
    const { endpoints } = new AddressBook([parsed], { args: [], env: {} });
    for (const [host, port] of hosts.flatMap((host) => [80, 443, 8443].map((port) => [host, port]))) {
      const opened = endpoints.some((endpoint) => endpoint.host === host && endpoint.port === port);
      const expected = allowsEndpoint([entry], host, port) && (parsed.port !== undefined || port !== 8443);
      assert.equal(opened, expected, `${entry} for ${host} ${port}`);
    }
  }
});
