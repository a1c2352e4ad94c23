import { LIMITS, PlugproofError } from '@plugproof/core';
import { type HttpResponse, mediaType, readBody } from '../http/guard.ts';
import { EVENT_STREAM } from '../wire/headers.ts';
import { EventParser, type ServerEvent } from '../wire/sse.ts';
import type { Call } from './call.ts';
import type { Context } from './context.ts';

const DISCARD_MS = 1000;

/** Where a stream can be taken up again, and after how long. */
export interface Position {
  lastId?: string;
  retryMs?: number;
}

interface EventReader {
  readonly position?: Position;
  /** The request whose stream it is. */
  readonly via?: Call;
  readonly onOtherEvent?: (event: ServerEvent) => void;
  /** In place of failing. */
  readonly onTooLong?: (error: Error) => void;
}

const tooLong = () =>
  new PlugproofError('limit', `The server sent a message longer than the limit of ${LIMITS.lineBytes} bytes`);

export const endedEarly = ({ remote }: Context) =>
  new PlugproofError('unavailable', `${remote.name}: the connection was closed before the reply`);

/** Hands on the messages of an event stream until it ends or is cut off. */
export async function readEvents({ calls, output }: Context, { body }: HttpResponse, reader: EventReader) {
  const { position = {}, via, onOtherEvent, onTooLong } = reader;
  let failure: Error | undefined;
  const parser = new EventParser(
    LIMITS.lineBytes,
    (event) => (event.type === 'message' ? calls.receive(event.data, via) : onOtherEvent?.(event)),
    () => {
      if (onTooLong) onTooLong(tooLong());
      else failure = tooLong();
    },
  );
  for await (const chunk of untilCutOff(body)) {
    parser.push(chunk);
    if (failure) throw failure;
    position.lastId = parser.lastId ?? position.lastId;
    position.retryMs = parser.retryMs ?? position.retryMs;
    await output.room();
  }
}

/** A stream that is cut off and one that ends are mended in the same way. */
async function* untilCutOff(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* body;
  } catch {}
}

/** Reads the response to a POST. A request is then still open only if its event stream ended early. */
export async function readResponse(context: Context, call: Call, response: HttpResponse, position?: Position) {
  if (call.message.kind !== 'request') return discard(response);
  const type = mediaType(response);
  if (type === EVENT_STREAM) return readEvents(context, response, { via: call, position });
  await context.output.room();
  const body = await readBody(response, LIMITS.lineBytes);
  if (!body) throw tooLong();
  if (body.length > 0) context.calls.receive(body, call);
  if (call.over) return;
  const what = body.length === 0 ? 'no body' : type === 'text/html' ? 'a web page' : 'no reply in its body';
  throw new PlugproofError('malformed', `${context.remote.name} answered HTTP ${response.status} with ${what}`);
}

/** Reading a body to its end leaves the connection fit for the next request. */
export function discard({ body }: HttpResponse): void {
  const timer = setTimeout(() => body.destroy(), DISCARD_MS).unref();
  body.once('close', () => clearTimeout(timer)).resume();
}
