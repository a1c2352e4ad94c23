import { HOST_IDS, PlugproofError } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { SERVER_NAME } from '@plugproof/policy/internal';
import type { ApproveOptions } from './types.ts';

/** Refuses a bad option before anything starts. */
export function validateApproval(options: ApproveOptions): void {
  const { target, command, installed, accept, name, clients = [], scope, sandbox, tools, failOn } = options;
  const subjects = [target, command, installed].filter((each) => each !== undefined).length;
  if (subjects !== 1) throw usage('approve takes one target, one command after --, or --installed NAME');
  if (name !== undefined && !SERVER_NAME.test(name)) throw usage('--name takes up to 64 letters, digits, - and _');
  const unknown = clients.find((host) => !HOST_IDS.includes(host));
  if (unknown) throw usage(`--client cannot be "${unknown}"; it takes ${HOST_IDS.join(', ')}`);
  if (scope && (clients.length === 0 || installed))
    throw usage('--scope needs --client, and does not go with --installed');
  if (tools?.length === 0) throw usage('--tools needs at least one name');
  if (failOn === 'change') throw usage('approve shows what changed, and does not fail on it');
  if (sandbox === 'none' || sandbox === 'custom')
    throw new PlugproofError('refused', 'a locked server runs only in a sandbox that plugproof can verify');
  const { bin, args, serverEnv, headers, serves, mounts, allowHosts, image } = options;
  if (
    accept &&
    [command, installed, name, tools, bin, args, serverEnv, headers, serves, mounts, allowHosts, sandbox, image].some(
      (each) => each !== undefined,
    )
  )
    throw usage(
      '--accept takes a locked server as it is',
      'To change it, accept it first, and then approve it by its name.',
    );
}
