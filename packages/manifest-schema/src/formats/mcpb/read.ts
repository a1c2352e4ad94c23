import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import type { DeclaredServer, ReadInput, Reading, Server, Unstarted } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { type ReadContext, readingOf } from '../../reader.ts';
import { NOT_BUILT } from '../../working-tree.ts';
import { checkStamps } from '../server-json/stamps.ts';
import { checkArchive, checkEntry, checkIcon } from './files.ts';
import { bundleLaunch, checkPlaceholders, declaredFor } from './launch.ts';
import { checkShape, isUv } from './shape.ts';

const HOSTS = ['claude-desktop'] as const;
const DUPLICATE: Unstarted = { code: 'duplicate', reason: 'its code is started as the npm package' };

export function readBundle(input: ReadInput, { earlier }: ReadContext): Reading {
  const file = input.file ?? 'manifest.json';
  const log = new Problems(HOSTS);
  const root = readJson(log, input.files, file, 'reject');
  if (!root && log.list.length === 0) {
    const fix = 'Pack the folder that holds it, not the folder above.';
    log.add('reject', 'no-manifest', { file }, 'the bundle has no manifest.json at its root', fix);
  }
  checkArchive(log, input, file);
  if (root) {
    checkShape(log, root);
    checkStamps(log, [root.get('version')], [], input.origin !== 'folder');
    checkIcon(log, input, root.get('icon'));
  }
  const bin = earlier.find(({ format }) => format === 'npm')?.servers[0];
  const servers = root?.get('server').object ? [readServer(log, root, input, bin?.name)] : [];
  return readingOf('mcpb', log, file, root, { servers });
}

/** `sameAs` is the bin of the npm package in the same folder. */
function readServer(log: Problems, root: Field, input: ReadInput, sameAs?: string): Server {
  const name = root.get('name').text ?? input.folderName;
  const [server, options] = [root.get('server'), root.get('user_config')];
  const listed = root.get('compatibility', 'platforms').texts();
  const startsOn = (listed.length > 0 ? listed : ['darwin', 'linux', 'win32']).filter((platform) => {
    const declared = declaredOn(root, platform);
    if (!declared.command || !log.survives(() => checkPlaceholders(log, declared, options))) return false;
    // A manifest that is named by itself has no bundle around it.
    if (input.origin === 'file') return false;
    return checkEntry(log, input, server, bundleLaunch(declared, options).launch, declared);
  });
  const declared = declaredOn(root, process.platform);
  const { launch, variables } = bundleLaunch(declared, options);
  // The npm reader starts the same code, with its dependencies installed.
  const starts = startsOn.includes(process.platform) && !log.rejected && sameAs === undefined;
  const tools = root.get('tools');
  const fixed = tools.items().length > 0 && root.get('tools_generated').value !== true;
  return {
    name,
    sameAs,
    format: 'mcpb',
    hosts: HOSTS,
    at: server.at,
    declared,
    words: starts ? launch : undefined,
    unstarted: starts || log.rejected ? undefined : sameAs === undefined ? whyNot(input, listed) : DUPLICATE,
    variables,
    declaredTools: fixed
      ? { value: tools.items().flatMap((tool) => tool.get('name').text ?? []), at: tools.at }
      : undefined,
  };
}

function whyNot({ origin }: ReadInput, platforms: readonly string[]): Unstarted {
  if (origin === 'file')
    return {
      code: 'manifest-only',
      reason: 'a manifest alone cannot be started; gate its folder or the .mcpb file',
      required: true,
    };
  if (platforms.length === 0 || platforms.includes(process.platform)) return NOT_BUILT;
  return { code: 'other-platform', reason: `the bundle is for ${platforms.join(' and ')} only`, required: true };
}

function declaredOn(root: Field, platform: string): DeclaredServer {
  const server = root.get('server');
  const entry = server.get('entry_point').located;
  if (server.get('mcp_config').present || !isUv(root) || !entry) return declaredFor(server.get('mcp_config'), platform);
  const word = (value: string) => ({ value, at: entry.at });
  const args = ['run', '--directory', '${__dirname}', `\${__dirname}/${entry.value}`].map(word);
  return { command: word('uv'), args, env: {}, headers: {} };
}
