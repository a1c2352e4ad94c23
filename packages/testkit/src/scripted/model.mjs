import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** For each API, the events of one reply: the tool calls, or with none, a last word. */
const REPLIES = {
  messages(calls, id) {
    const blocks = calls.map(({ name, input }, index) => [
      { type: 'tool_use', id: `call_${index}`, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]);
    if (calls.length === 0)
      blocks.push([
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ]);
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      { type: 'message_start', message: { id, role: 'assistant', content: [], usage } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
  responses(calls, id) {
    const items = calls.map(({ input, ...named }, index) => ({
      type: 'function_call',
      call_id: `call_${index}`,
      ...named,
      arguments: JSON.stringify(input),
    }));
    if (items.length === 0)
      items.push({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] });
    return [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id } },
    ];
  },
};

/**
 * A model on a loopback port, for Claude Code and for Codex. It makes `calls`, each `{ name, input, namespace }`, in its
 * first reply, and ends the turn in every later one. `requests` is all that the host sent it.
 */
export async function scriptedModel(calls) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const reply = REPLIES[/^\/v1\/(messages|responses)(?:\?|$)/.exec(request.url)?.[1]];
    if (!reply) return response.writeHead(404).end();
    requests.push(await json(request));
    const events = reply(requests.length === 1 ? calls : [], `reply_${requests.length}`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
