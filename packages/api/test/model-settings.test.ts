import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NO_AUDIT } from '@plugproof/core';
import { modelEndpoint } from '../src/settings/model.ts';

const settle = (model, options = {}, explicit = false) =>
  modelEndpoint(
    options,
    { value: { model: { name: 'm', ...model } }, source: { file: 'c.json' }, explicit },
    { env: { K: 'key' }, audit: NO_AUDIT },
  );
const url = 'https://models.example.test/v1';

test('a configuration that was only found may name a loopback model, and nothing more', () => {
  for (const local of ['http://localhost:1/v1', 'http://127.0.0.1:1', 'http://[::1]:1'])
    assert.equal(settle({ url: local }).name, 'm');
  for (const [model, options] of [
    [{ url }],
    [{ url: 'http://127.0.0.1.example.test' }],
    [{ url }, { modelKeyEnv: 'K' }],
    [{ keyEnv: 'K' }, { modelUrl: url }],
    [{ url }, { allowHosts: ['example.test', 'models.example.test:80'] }],
  ]) {
    assert.throws(() => settle(model, options), { code: 'refused' });
  }
});

test('a flag, a named configuration or an allowed host is consent', () => {
  const both = { url, keyEnv: 'K' };
  for (const endpoint of [
    settle({}, { modelUrl: url, modelKeyEnv: 'K' }),
    settle(both, {}, true),
    settle(both, { allowHosts: ['models.example.test:443'] }),
  ]) {
    assert.deepEqual(endpoint, { url, name: 'm', key: 'key' });
  }
});

test('a bad address or a missing key is a usage error', () => {
  for (const model of [
    { url: 'localhost:1' },
    { url: 'https://u:p@example.test' },
    { url, keyEnv: 'UNSET' },
    { url, keyEnv: 'sk-1' },
  ]) {
    assert.throws(() => settle(model, {}, true), { code: 'usage' });
  }
});
