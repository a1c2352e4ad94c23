import { LIMITS } from '@plugproof/core';
import { EventParser } from '../wire/sse.ts';
import type { Receiver, Transport } from '../wire/transport.ts';
import { type HttpResponse, parseUrl } from './guard.ts';
import type { Site } from './site.ts';

/** HTTP+SSE of 2024-11-05: messages are posted to the URL that the stream names, and all replies come on the stream. */
export function sseTransport(site: Site, events: HttpResponse, receiver: Receiver): Transport {
  const { run } = site;
  const lose = async (error: unknown) => {
    receiver.lose(await site.explain(error));
  };
  const target = new Promise<URL | undefined>((resolve) => {
    const parser = new EventParser(
      LIMITS.lineBytes,
      ({ type, data }) => {
        if (type === 'message') receiver.receive(data);
        if (type !== 'endpoint') return;
        const url = parseUrl(data.toString(), events.url);
        if (!url) void lose(new Error('the endpoint event holds no HTTP URL'));
        resolve(url);
      },
      () => receiver.tooLong(),
    );
    events.body.on('data', (chunk) => parser.push(chunk));
    events.body.once('close', () => void lose(new Error('the server ended its event stream')));
  });

  return {
    connection: 0,
    phase: (name) => site.endpoint.phase?.(name),
    stderrBytes: () => site.endpoint.stderrBytes?.(),
    close: run.own(() => events.stream.destroy()),
    async send({ text, id, headers }) {
      try {
        const url = await target;
        const request = { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body: text };
        const response = url && (await site.open(request, url));
        if (!response || response.status < 300) return void response?.body.resume();
        const refusal = await site.refusal(response);
        if (id !== undefined) receiver.settle(id, refusal);
        return refusal;
      } catch (error) {
        const reason = await site.explain(error);
        if (reason.kind !== 'rate-limited') receiver.lose(reason);
        else if (id !== undefined) receiver.settle(id, reason);
        return undefined;
      }
    },
  };
}
