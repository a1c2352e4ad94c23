import type { Rule } from '../rule.ts';
import { cleanupFailed } from './cleanup-failed.ts';
import { credentialLeak } from './credential-leak.ts';
import { credentialRead } from './credential-read.ts';
import { ignoresSigterm } from './ignores-sigterm.ts';
import { limitReached } from './limit-reached.ts';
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
  fileWrite,
  program,
  credentialRead,
  sshKeyRead,
  startupFileWrite,
  credentialLeak,
  undeclared,
  readOnlyPackage,
  readOnlyToolWrote,
  limitReached,
  ignoresSigterm,
  cleanupFailed,
];
