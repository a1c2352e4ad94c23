import { CODES, FUTURE_VERSION, META } from '../revisions.ts';
import type { Trial } from '../session/era.ts';
import { discover } from '../session/handshake.ts';
import { FEATURES } from '../session/session.ts';
import { inconclusive } from '../session/trials.ts';
import { objectOf } from '../values.ts';
import type { Reply } from '../wire/transport.ts';

export const unsupportedVersion: Trial = {
  check: 'unsupported-version',
  async run(session, { toUnknownVersion }) {
    const { ledger, peer, run } = session;
    const reply =
      run.transport === 'stdio' ? toUnknownVersion : await session.patiently(discover(peer, FUTURE_VERSION));
    if (!reply) return ledger.skip('unsupported-version', 'it needs a fresh process');
    if (inconclusive(session, 'unsupported-version', reply)) return;
    if (reply.kind !== 'error' || reply.code !== CODES.unsupportedVersion) {
      const message = `The version ${FUTURE_VERSION} got ${session.describe(reply)}, not error -32022`;
      return ledger.fail('unsupported-version', 'warning', message);
    }
    const { supported, requested } = objectOf(reply.data);
    if (Array.isArray(supported) && typeof requested === 'string') ledger.pass('unsupported-version');
    else ledger.fail('unsupported-version', 'warning', 'Error -32022 lacks data.supported or data.requested');
  },
};

const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';

/** Subscribes to one kind of change, and sees what comes of it. */
export const subscription: Trial = {
  check: 'subscription',
  provokes: { with: 'subscriptions/listen', severity: 'error' },
  async run(session) {
    const { ledger, peer, run } = session;
    const feature = FEATURES.find((name) => objectOf(session.capability(name)).listChanged === true);
    if (!feature) return ledger.skip('subscription', 'it announces no list changes');
    const id = run.nextId();
    const fail = (message: string) => {
      ledger.fail('subscription', 'warning', message);
      ledger.method('subscriptions/listen', 'fail', message);
    };
    let acknowledged = false;
    const first = new Promise<undefined | Reply | { kind: 'notified' }>((resolve) => {
      peer.listeners.add((method, { _meta }) => {
        const tag = objectOf(_meta)[META.subscription];
        if (tag !== id && method !== ACKNOWLEDGED) return;
        if (tag !== id) fail(`The acknowledgement has the subscription id ${run.show(tag)}, not that of the request`);
        else if (method === ACKNOWLEDGED) acknowledged = true;
        else if (!acknowledged) fail(`${run.quote(method)} came before the subscription was acknowledged`);
        else if (method !== `notifications/${feature}/list_changed`) {
          fail(`A subscription to changes of ${feature} was sent ${run.quote(method)}`);
        }
        resolve({ kind: 'notified' });
      });
      const params = { notifications: { [`${feature}ListChanged`]: true } };
      session
        .request('subscriptions/listen', params, { id, timeoutMs: session.longestWaitMs })
        .then(resolve, () => resolve({ kind: 'unusable' }));
    });
    const outcome = (await session.patiently(first)) ?? { kind: 'silent' };
    if (outcome.kind !== 'notified') {
      if (!inconclusive(session, 'subscription', outcome)) {
        fail(`The server announces changes of ${feature}, but subscriptions/listen got ${session.describe(outcome)}`);
      }
      return;
    }
    await session.fence();
    await peer.cancel(id, true);
    ledger.pass('subscription');
    ledger.method('subscriptions/listen', 'pass');
  },
};
