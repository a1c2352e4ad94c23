import { isObject } from '@plugproof/core';
import { CODES } from '@plugproof/runtime-probe/internal';
import { type Channel, errorReply, readLines, writeLine } from './lines.ts';

/** For a host's first request, and then for a second try in the other era of the protocol. */
const [FIRST_WAIT_MS, NEXT_WAIT_MS] = [10_000, 1000];

/** Codex shows the error of `initialize` only if `server/discover` was refused as an unknown method. */
export const refusalCode = (method: unknown) => (method === 'server/discover' ? CODES.methodNotFound : CODES.internal);

/** Answers a host's requests with why nothing was started. An exit alone would show there as a closed connection. */
export function refuseRequests({ input, output }: Channel, reason: string, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<void>((resolve) => {
    const onLine = (value: unknown) => {
      const requests = [value].flat().filter(isObject);
      for (const { id, method } of requests.filter(({ id, method }) => id !== undefined && method !== undefined))
        writeLine(output, errorReply(id, refusalCode(method), reason));
      clearTimeout(timer);
      timer = setTimeout(resolve, NEXT_WAIT_MS);
    };
    timer = setTimeout(resolve, FIRST_WAIT_MS);
    signal?.addEventListener('abort', () => resolve(), { once: true });
    void readLines(input, { onLine, onTooLong() {} }).then(resolve);
  }).finally(() => clearTimeout(timer));
}
