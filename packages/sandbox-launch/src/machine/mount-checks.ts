import { accessSync, constants } from 'node:fs';
import { SANDBOX_ID } from '../defaults.ts';
import { orUndefined, SandboxError } from '../errors.ts';
import { currentIdentity } from '../linux/identity.ts';
import { quote } from '../shell.ts';
import { permits } from './binds.ts';
import { Machine } from './machine.ts';
import { statOf } from './paths.ts';

const asOtherUser = (what: string, path: string, mode: string) =>
  `When root starts it, the sandbox runs as user ${SANDBOX_ID}. Run as an ordinary user, or let that user ${what}: chown ${mode}${SANDBOX_ID} ${quote(path)}`;

export const notWritable = (path: string): SandboxError =>
  new SandboxError('invalid-option', `The sandbox's user cannot write to ${path}`, {
    remedy: currentIdentity().drops ? asOtherUser('write', path, '-R ') : 'Make it writable, or mount it read-only.',
  });

const allows = (path: string, mode: number) => orUndefined(() => accessSync(path, mode) ?? true) ?? false;

/** Throws `invalid-option` for a file or folder that a launch would refuse, or that its command could not use. */
export function checkMount(path: string, writable: boolean, hostEnv: Machine['env']): void {
  const machine = new Machine(hostEnv, writable ? [] : [path], writable ? [path] : []);
  machine.checkMounts('Name only the file or folder that is needed.');
  const stats = statOf(path);
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new SandboxError(
      'invalid-option',
      `${path} is a socket, pipe or device, which would lead out of the sandbox`,
    );
  const closed = currentIdentity().drops && stats.isFile() && !permits(path, 4);
  if (closed || !allows(path, constants.R_OK)) {
    throw new SandboxError('invalid-option', `The sandbox's user cannot read ${path}`, {
      remedy: closed ? asOtherUser('read', path, '') : 'Make it readable.',
    });
  }
  // An access list that lets the sandbox's user write shows in the group's bits, so that case is left to the launch.
  const isRootsAlone = currentIdentity().drops && !permits(path, 2) && (stats.mode & 0o020) === 0;
  if (writable && (isRootsAlone || !allows(path, constants.W_OK))) throw notWritable(path);
}
