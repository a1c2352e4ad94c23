import type { CliCommand } from './command.ts';
import { COMMANDS } from './commands.ts';

function table(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

export const overview =
  (): string => `plugproof decides whether an MCP server or agent plugin is fit to release or install.

Usage: plugproof COMMAND [OPTIONS]

${table(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}

Examples:
  plugproof check
  plugproof gate npm:@modelcontextprotocol/server-memory
  plugproof gate -- node dist/server.js

Exit codes: 0 pass, 1 fail, 2 bad arguments, 3 refused, 4 incomplete.
"plugproof COMMAND --help" lists a command's options.
`;

export function commandHelp(summary: string, { usage, options, examples }: CliCommand): string {
  const rows = Object.entries(options).map(([name, { short, value, help, choices }]): [string, string] => [
    `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`,
    choices ? `${help}: ${choices.join(', ')}` : help,
  ]);
  const shown = examples.map((example) => `  ${example}`).join('\n');
  return `${summary}.\n\nUsage: plugproof ${usage}\n\n${rows.length > 0 ? `${table(rows)}\n\n` : ''}Examples:\n${shown}\n`;
}
