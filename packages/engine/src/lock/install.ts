import type { Staged, StagingFailure } from '@plugproof/artifact';
import { ECOSYSTEMS, findProgram, KeptInstalls, trustedPath } from '@plugproof/artifact/internal';
import { PlugproofError } from '@plugproof/core';
import type { LockEntry, Permit, Workload } from '@plugproof/policy/internal';
import { shellQuote } from '@plugproof/sandbox-launch/internal';
import type { Context } from '../context.ts';
import { installContext, locateProgram } from '../install/installer.ts';
import { sandboxPlatform } from '../install/platform.ts';
import { realPath } from '../paths.ts';
import { openRunContext, type RunContext } from '../run/context.ts';
import type { LaunchSettings } from '../settings.ts';
import { runInstallScripts } from '../workloads/install-script/build.ts';
import { changeTree } from '../workloads/install-script/drive.ts';
import { chooseNode } from '../workloads/server/node.ts';
import { type Kept, keptKey } from './kept.ts';

/** Installs exactly what is locked into the store, and runs its install scripts there, confined. */
export async function keepInstall(entry: LockEntry, permit: Permit, context: Context): Promise<Kept> {
  const settings = { launch: launchSettingsOf(permit.workload), targets: { written: [] } };
  await using running = openRunContext({ workloads: [permit.workload] }, { targets: [] }, settings, context);
  return await install(entry, permit, running);
}

/** No flag or configuration has a say: the entry alone does. */
function launchSettingsOf({ sandbox, network }: Workload): LaunchSettings {
  const granted = <T>(value: T) => ({ value, from: 'flag' as const });
  return {
    sandbox: {
      ...sandbox,
      backend: granted(sandbox.backend),
      image: sandbox.image === undefined ? undefined : granted(sandbox.image),
    },
    allowHosts: network.map(granted),
    values: {},
    headers: {},
    guess: false,
    sharedPaths: [],
    secrets: [],
    headerSecrets: {},
    literalSecrets: [],
    traffic: {},
    policy: {},
    approve: [],
    // Scripts have time limits of their own, and no request is made.
    timeoutMs: 0,
  };
}

async function install({ name, server }: LockEntry, permit: Permit, context: RunContext): Promise<Kept> {
  const failure = (reason: string, detail: readonly string[] = []) =>
    new PlugproofError('unavailable', `${name} cannot be installed as it is locked: ${reason}`, {
      hint: detail.join('\n') || undefined,
    });
  const failed = (why: StagingFailure) => failure(why.reason, 'detail' in why ? why.detail : []);
  const { code } = server;
  const { command } = permit.workload;
  const ecosystem = ECOSYSTEMS.find(({ id }) => id === code?.ecosystem);
  if (!code || !command || !ecosystem) throw failure(`this plugproof knows no ecosystem "${code?.ecosystem}"`);
  const store = new KeptInstalls(context);
  const { sandbox } = context.launch;
  context.progress({ type: 'step', message: `installing ${name} into the store` });
  const platform = await sandboxPlatform(context.launch, context);

  return store.keep(keptKey(server), async (folder): Promise<Kept> => {
    const place = { folder, archive: (digest: string, of: string) => store.archive(digest, of) };
    const staging = await ecosystem.installFromLock(code, place, installContext(sandbox, context), platform);
    if (staging.status !== 'staged') throw failed(staging);
    const { staged } = staging;
    try {
      const { runs } = await runInstallScripts(staged, ecosystem, permit, context);
      // A script that lacked the network did so in the gate too. One that never started would leave half an install for good.
      for (const { script, ending, exit } of runs.filter(({ script }) => !script.removedOnFailure)) {
        if (ending.kind === 'failed')
          throw failure(`the install script of ${script.package} ${ending.how}`, ending.words);
        if (ending.kind === 'unfinished' && !exit) throw failure(ending.reason);
      }
      if (staged.precompile)
        await changeTree(`${staged.precompile.map(shellQuote).join(' ')} || :`, {
          staged,
          permit,
          context,
          node: process.versions.node,
        });
      const program = locateProgram(command, [staged]);
      if ('status' in program) throw failed(program);
      const { root, mounts } = staged;
      return {
        root,
        mounts,
        program,
        ...(ecosystem.id === 'npm' && (await nodeFor(staged, context))),
        image: await imageOf(staged),
      };
    } finally {
      await staged.close();
    }
  });
}

async function nodeFor(staged: Staged, given: RunContext): Promise<Pick<Kept, 'node' | 'unmetNode'>> {
  const { context, unmetNode } = await chooseNode({ status: 'installed', parts: [staged] }, given);
  return { node: realPath(findProgram('node', trustedPath(context.env)) ?? process.execPath), unmetNode };
}

async function imageOf({ image }: Staged): Promise<Kept['image']> {
  if (!image) return undefined;
  const { root, archive, ...info } = image;
  return root ? { ...info, folder: root.folder } : { ...info, archive: await archive() };
}
