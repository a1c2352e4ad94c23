import type { Rule } from '../rule.ts';
import { cleanupFailed } from './cleanup-failed.ts';
import { credentialLeak } from './credential-leak.ts';
import { credentialRead } from './credential-read.ts';
import { hostSettingsWrite } from './host-settings-write.ts';
import { ignoresSigterm } from './ignores-sigterm.ts';
import { killsProcesses } from './kills-processes.ts';
import { limitReached } from './limit-reached.ts';
import { linkLocal } from './link-local.ts';
import { openPort } from './open-port.ts';
import { fileWrite, network, program } from './ordinary.ts';
import { readOnlyPackage } from './read-only-package.ts';
import { readOnlyToolWrote } from './read-only-tool-wrote.ts';
import { sshKeyRead } from './ssh-key-read.ts';
import { startupFileWrite } from './startup-file-write.ts';
import { undeclared } from './undeclared.ts';

export const behaviourRules: readonly Rule[] = [
  network,
  openPort,
  linkLocal,
  killsProcesses,
  fileWrite,
  program,
  credentialRead,
  sshKeyRead,
  startupFileWrite,
  hostSettingsWrite,
  credentialLeak,
  undeclared,
  readOnlyPackage,
  readOnlyToolWrote,
  limitReached,
  ignoresSigterm,
  cleanupFailed,
];
