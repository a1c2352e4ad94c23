import { ask, toJson } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { numberOf } from '../parse.ts';
import { CALL_OPTIONS, callOptions, emitRun } from '../run-output.ts';

export default defineCommand({
  usage: 'ask GOAL [TARGET] [-- COMMAND…]',
  positionals: [1, 2],
  takesCommand: true,
  options: {
    'model-url': { value: 'URL', help: 'The base of an OpenAI-compatible API; there is no default' },
    model: { value: 'NAME', help: "The model's name there" },
    'model-key-env': { value: 'NAME', help: 'The variable that holds the API key' },
    rounds: { value: 'N', help: 'Let the model plan up to N times, from the results so far (default 1)' },
    'dry-run': { help: 'Print the plan as a request file, and call no tool' },
    ...CALL_OPTIONS,
  },
  examples: [
    'plugproof ask "Who works on what?" --model-url http://127.0.0.1:11434/v1 --model qwen3 --call search_nodes',
    'plugproof ask "List the open notes" --dry-run > request.json',
  ],
  async run(input, terminal) {
    const { flags, positionals } = input;
    const result = await ask({
      ...callOptions(input, terminal),
      goal: positionals[0] ?? '',
      modelUrl: flags['model-url'],
      model: flags.model,
      modelKeyEnv: flags['model-key-env'],
      rounds: numberOf('rounds', flags.rounds),
      dryRun: flags['dry-run'],
    });
    if (result.report) return emitRun(result, flags, terminal);
    terminal.out(toJson(result.request));
    return 0;
  },
});
