import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A chat completion as the OpenAI API documents it. */
export const completion = (content, finish_reason = 'stop') => ({
  status: 200,
  body: {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  },
});

export const apiError = (status, message, headers = { 'retry-after': '0' }) => ({
  status,
  headers,
  body: { error: { message } },
});

/**
 * A loopback endpoint that gives these replies in turn, until the test ends. Each is a response, the model's text, a
 * value that it writes as JSON, or a function that gives one of those.
 */
export async function scriptedModel(t, replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, body: await json(request) });
    const next = replies[requests.length - 1] ?? apiError(400, 'the script has ended');
    const reply = typeof next === 'function' ? next() : next;
    const { status, headers, body } = reply.status
      ? reply
      : completion(typeof reply === 'string' ? reply : JSON.stringify(reply));
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}
