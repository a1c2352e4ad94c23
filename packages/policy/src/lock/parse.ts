import { isObject, LIMITS, nestsDeeper, PLACES, PlugproofError } from '@plugproof/core';
import { anyObject, holds, listOf, mapOf, matching, object, oneOf, optional, type Shape } from './shape.ts';
import type { Lock } from './types.ts';

/** Every host takes such a name, and so does every file system. */
export const SERVER_NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

const text = holds('a string', (value) => typeof value === 'string');
const positive = holds('a number above 0', (value) => typeof value === 'number' && value > 0);
const variable = matching("a variable's name", /^[A-Za-z_][\w.-]*$/);
const path = matching('a path that starts with ~/, ./ or /', /^(?:[~.]?\/|[A-Za-z]:\\)/);
const transport = oneOf('streamable-http', 'sse');

const part: Shape = (value, at) => {
  if (!isObject(value)) return text(value, at);
  if ('folder' in value) return object({ folder: oneOf(...Object.keys(PLACES)) })(value, at);
  return ('path' in value ? object({ path }) : object({ variable }))(value, at);
};
const word: Shape = (value, at) => (Array.isArray(value) ? listOf(part) : text)(value, at);
const named = holds('an object with a name', (value) => isObject(value) && typeof value.name === 'string');

const command = object({
  bin: optional(text),
  args: listOf(word),
  env: mapOf(word),
  serves: optional(object({ url: word, transport })),
  container: optional(
    object({
      isTarget: optional(oneOf(true)),
      entrypoint: optional(word),
      user: optional(word),
      workdir: optional(word),
      writable: listOf(word),
    }),
  ),
});

const sandbox = object({
  backend: oneOf('auto', 'bubblewrap', 'unshare', 'docker', 'podman', 'seatbelt'),
  image: optional(text),
  limits: object({ memoryBytes: positive, processes: positive, scratchBytes: positive, cpus: positive }),
});

const common = {
  target: text,
  typed: optional(
    object({ command: optional(listOf(word)), args: optional(listOf(word)), env: optional(listOf(text)) }),
  ),
  release: object({ name: text, version: optional(text) }),
  secrets: listOf(variable),
  allowHosts: listOf(matching('HOST or HOST:PORT', /^(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?$/)),
  mounts: listOf(object({ path, writable: oneOf(true, false) })),
  allowedTools: (value, at) => (value === 'all' ? undefined : listOf(text)(value, at)),
  definitions: object({
    instructions: listOf(text),
    tools: listOf(named),
    prompts: listOf(named),
    resourceTemplates: listOf(anyObject),
  }),
} satisfies Record<string, Shape>;

const code = object({ ecosystem: text, name: text, runtime: optional(text), packages: mapOf(anyObject) });
const remote = object({ url: word, transport: optional(transport), headers: mapOf(word) });

const server: Shape = (value, at) =>
  object({ ...common, ...(isObject(value) && 'remote' in value ? { remote } : { command, sandbox, code }) })(value, at);

const lock = object({ formatVersion: oneOf(1), servers: mapOf(server) });

/** Throws `malformed`, with the file's name and the cause. */
export function parseLock(content: string, label: string): Lock {
  const malformed = (reason: string, hint = 'Restore it from version control, or delete it and approve again.') =>
    new PlugproofError('malformed', `${label}: ${reason}`, { hint });
  let json: unknown;
  try {
    json = JSON.parse(content);
  } catch {
    // The parser's message quotes the file, which may be a key that was named by mistake.
    if (/^<{7} /m.test(content)) throw malformed('it has the markers of a merge conflict', 'Resolve the conflict.');
    throw malformed(content.trim() ? 'not valid JSON' : 'it is empty');
  }
  if (!isObject(json) || typeof json.formatVersion !== 'number' || !('servers' in json))
    throw malformed('not a plugproof lock', 'plugproof approve writes one.');
  if (json.formatVersion !== 1)
    throw malformed(`its format version is ${json.formatVersion}, and this plugproof reads 1`, 'Update plugproof.');
  if (nestsDeeper(json, LIMITS.nesting * 2))
    throw new PlugproofError('limit', `${label}: nested deeper than the limit of ${LIMITS.nesting * 2} levels`);
  const fault = lock(json, '');
  if (fault) throw malformed(fault);
  const parsed = json as unknown as Lock;
  const badName = Object.keys(parsed.servers).find((name) => !SERVER_NAME.test(name));
  if (badName !== undefined) throw malformed(`"${badName}" is no name for a server`);
  return parsed;
}
