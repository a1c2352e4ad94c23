import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeScratch } from '@plugproof/artifact/internal';
import type { Finding, Resource, Tool } from '@plugproof/core';
import type { Definitions, Permit } from '@plugproof/policy/internal';
import { applyRules, loadLiveRules } from '@plugproof/rules';
import { bridgeHttp } from '@plugproof/runtime-probe/internal';
import { imageOf } from '../images/command.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { type RunContext, secretValues } from '../run/context.ts';
import { Processes } from '../run/processes.ts';
import { neutraliser } from '../serve/neutral.ts';
import { connectServer } from '../workloads/server/connect.ts';
import { applyGuess, guessFrom } from '../workloads/server/guess/guess.ts';
import { chooseNode } from '../workloads/server/node.ts';
import { NO_OBSERVATION, type ProbeResult } from '../workloads/server/probe.ts';
import { serverOf } from '../workloads/server/servers.ts';
import { type Opened, readDefinitions } from './definitions.ts';
import { isTypedHeader } from './entry.ts';
import type { LockPlace } from './place.ts';
import { servedAt } from './request.ts';
import { requireNoEcho } from './secrets.ts';

/** Starts a server again as the probe did, for its definitions. The probe has not seen what only a more capable host is told. */
export async function readServer(
  permit: Permit,
  result: ProbeResult,
  { inspected, place }: { readonly inspected: Inspected; readonly place: LockPlace },
  running: RunContext,
): Promise<{ readonly definitions: Definitions; readonly findings: readonly Finding[] }> {
  const { workload } = permit;
  const { installed, assumed, observation } = result;
  const { timeoutMs } = running.launch;
  running.progress({ type: 'step', server: workload.name, message: 'reading its definitions' });
  const runnable = (assumed && applyGuess({ permit, installed }, guessFrom(assumed))) || { permit, installed };
  const { context } = await chooseNode(installed, running);
  const secrets = secretValues(
    workload.secrets.filter((name) => !isTypedHeader(name)),
    running,
  );

  const open = async (): Promise<Opened> => {
    // An image that is served has a home of ours in place of its own, which it may name or miss.
    const scratch = imageOf(installed) && makeScratch(running);
    const processes = new Processes({ ...runnable, home: scratch && privateFolderIn(scratch.path) }, context);
    const stop = () => processes.stop().finally(scratch?.remove);
    try {
      const { endpoint } = await connectServer(processes, { typedUrl: true, serves: servedAt(result) });
      const bridge = 'url' in endpoint ? await bridgeHttp(endpoint, { signal: running.signal, timeoutMs }) : undefined;
      const { stdin, stdout } = bridge ?? (await processes.spawn());
      const mounts = place.spellings(workload.sharedPaths);
      const neutral = neutraliser({ installed, home: processes.first?.scratch.home, mounts, secrets });
      return { input: stdout, output: stdin, neutral, close: () => Promise.all([bridge?.close(), stop()]) };
    } catch (error) {
      await stop();
      throw error;
    }
  };
  const definitions = await readDefinitions({
    open,
    versions: observation.protocolVersions,
    timeoutMs,
    signal: running.signal,
  });
  requireNoEcho(definitions, secrets);

  const rules = (await loadLiveRules()).filter(({ id }) => id.startsWith('security/'));
  const facts = { target: inspected.target, server: serverOf(workload, inspected), probe: asObserved(definitions) };
  return { definitions, findings: applyRules(rules, facts, { ...inspected.scope, secrets: running.secrets }) };
}

/** A container's home is open to all, so the folder above it must not be. */
function privateFolderIn(parent: string): string {
  const folder = join(parent, 'private', 'home');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

const asObserved = ({ instructions, tools, prompts, resourceTemplates }: Definitions): ProbeResult['observation'] => ({
  ...NO_OBSERVATION,
  connected: true,
  instructions: instructions.join('\n\n'),
  tools: tools.map((each): Tool => ({ ...each, name: String(each.name) })),
  prompts: prompts.map((each) => ({ ...each, name: String(each.name) })),
  resourceTemplates: resourceTemplates.map((each): Resource => ({ ...each, uri: String(each.uriTemplate) })),
});
