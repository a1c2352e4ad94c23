export const said = (text) => ({ content: [{ type: 'text', text }] });

const TEXT = {
  type: 'object',
  properties: { text: { type: 'string' } },
  required: ['text'],
  additionalProperties: false,
};

/** One server, `notes`, whose tools are functions. `sent` lists the calls that reached it. */
export function serversWith(tools = {}, { allowed = 'all', ...rest } = {}) {
  const all = { echo: { description: 'Says it back', inputSchema: TEXT, run: ({ text }) => said(text) }, ...tools };
  const sent = [];
  const client = {
    serverInfo: { name: 'notes-mcp', version: '1.2.0' },
    listTools: async () =>
      Object.entries(all).map(([name, { run: _, ...tool }]) => ({ name, inputSchema: { type: 'object' }, ...tool })),
    async callTool(name, args) {
      sent.push([name, args]);
      return all[name].run(args);
    },
  };
  const open = async () => ({ client, sandbox: { backend: 'unshare', verified: true, checks: [] } });
  return { names: ['notes'], allowedTools: () => allowed, open, sent, ...rest };
}

export function auditSink() {
  const events = [];
  return { events, record: (type, data) => events.push({ type, ...data }) };
}
