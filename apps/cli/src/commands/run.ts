import { run } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { usageError } from '../parse.ts';
import { CALL_OPTIONS, callOptions, emitRun } from '../run-output.ts';

export default defineCommand({
  usage: 'run REQUEST [TARGET] [-- COMMAND…]',
  positionals: [1, 2],
  takesCommand: true,
  options: CALL_OPTIONS,
  examples: [
    'plugproof run request.yaml --output report.md',
    'plugproof run request.yaml npm:@modelcontextprotocol/server-memory --call read_graph',
    'plugproof run request.json --call add_note,search_notes -- node server.js',
  ],
  async run(input, terminal) {
    const { flags, positionals } = input;
    if (flags.format === 'pdf' && !flags.output && terminal.interactive)
      throw usageError('a PDF cannot go to a terminal', 'Pass --output report.pdf');
    return emitRun(await run({ ...callOptions(input, terminal), request: positionals[0] ?? '' }), flags, terminal);
  },
});
