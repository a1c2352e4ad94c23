import type { JsonObject, Snapshot } from '@plugproof/core';
import { Field } from '../../field.ts';
import { FAULT_KINDS, frontmatterFaults } from '../../formats/skills/faults.ts';
import { checkKeyTypes } from '../../formats/skills/key-types.ts';
import { keyPlace, type Markdown, readMarkdown } from '../../formats/skills/markdown.ts';
import type { Component } from '../../model.ts';
import { joinPath, namesIn } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { quote, type Types } from '../../shape.ts';

const COMMON = { kind: 'string', name: 'string', description: 'string', display_name: 'string' } as const;
const LOCAL = {
  ...COMMON,
  tools: 'strings',
  mcp_servers: 'object',
  model: 'string',
  temperature: 'number',
  max_turns: 'count',
  timeout_mins: 'count',
} as const;
const REMOTE = { ...COMMON, auth: 'object', agent_card_url: 'string', agent_card_json: 'string' } as const;

const TOOLS = [
  ...['*', 'glob', 'grep_search', 'search_file_content', 'list_directory', 'read_file', 'read_many_files', 'replace'],
  ...['write_file', 'write_todos', 'run_shell_command', 'google_web_search', 'web_fetch', 'activate_skill', 'ask_user'],
  ...['get_internal_docs', 'enter_plan_mode', 'exit_plan_mode', 'update_topic', 'complete_task', 'invoke_agent'],
  ...['read_mcp_resource', 'list_mcp_resources', 'tracker_create_task', 'tracker_update_task', 'tracker_get_task'],
  ...['tracker_list_tasks', 'tracker_add_dependency', 'tracker_visualize'],
];
const isTool = (name: string) =>
  TOOLS.includes(name) || /^(?:discovered_tool_|mcp_(?:\*|[a-z0-9.:-]+_(?:\*|[\w.:-]+))$)/i.test(name);

/** The agents that Gemini CLI 0.72.0 loads from a folder. Each that it refuses is one problem, for the first cause. */
export async function loadAgents(log: Problems, files: Snapshot, folder: string): Promise<Component[]> {
  const agents: Component[] = [];
  for (const name of namesIn(files, folder).filter((each) => each.endsWith('.md') && !each.startsWith('_'))) {
    const file = joinPath(folder, name);
    if (files.entry(joinPath(files.resolve(folder) ?? folder, name))?.kind !== 'file') continue;
    const markdown = await readMarkdown(files, file);
    const found = new Problems(log.hosts);
    checkAgent(found, markdown);
    const [fault] = found.list;
    // It complains of a page about the agents at each start, but nothing is lost.
    if (fault)
      log.push(/^readme\.md$/i.test(name) ? { ...fault, effect: 'objection', fix: `Rename it to _${name}.` } : fault);
    else agents.push({ kind: 'agent', name: name.slice(0, -'.md'.length), file, hosts: log.hosts });
  }
  return agents;
}

function checkAgent(log: Problems, markdown: Markdown): void {
  // A list of remote agents.
  if (/^---\s+- /.test(markdown.text.slice(0, markdown.bodyOffset))) return;
  for (const { id, at, message, fix } of frontmatterFaults(markdown))
    if (id !== 'bom') log.add('skip', FAULT_KINDS[id], at, message, fix);
  const { data } = markdown;
  if (!data) return;
  const isRemote = 'agent_card_url' in data || 'agent_card_json' in data;
  const types: Readonly<Record<string, Types>> = isRemote ? REMOTE : LOCAL;
  refuseOtherKeys(log, markdown, data, Object.keys(types));
  checkKeyTypes(log, markdown, types);
  for (const key of isRemote ? ['name'] : ['name', 'description']) {
    const fix = `Add "${key}" to its frontmatter.`;
    if (!data[key]) log.add('skip', 'missing-field', keyPlace(markdown, key), `the agent has no ${key}`, fix);
  }
  if (typeof data.name === 'string' && !/^[a-z0-9_-]+$/.test(data.name)) {
    const fix = 'Use lower-case letters, digits, hyphens and underscores.';
    log.add('skip', 'invalid-name', keyPlace(markdown, 'name'), `an agent cannot be called ${quote(data.name)}`, fix);
  }
  const unknown = new Field(data.tools, markdown.file).texts().find((tool) => !isTool(tool));
  if (unknown === undefined) return;
  const message = `Gemini CLI has no tool ${quote(unknown)}, and refuses the agent`;
  const fix = "Use its own names, such as read_file, or mcp_SERVER_TOOL for a server's.";
  log.add('skip', 'invalid-value', keyPlace(markdown, 'tools'), message, fix);
}

function refuseOtherKeys(log: Problems, markdown: Markdown, data: JsonObject, known: readonly string[]): void {
  const [first, ...more] = Object.keys(data).filter((key) => !known.includes(key));
  if (first === undefined) return;
  const message = `Gemini CLI refuses an agent that has ${[first, ...more.slice(0, 4)].map(quote).join(', ')}`;
  log.add('skip', 'unknown-key', keyPlace(markdown, first), message, `Keep to these keys: ${known.join(', ')}.`);
}
