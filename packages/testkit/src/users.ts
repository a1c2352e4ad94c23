import { spawnSync } from 'node:child_process';

/** The options of `spawn` with which root starts a program as an ordinary user. */
export const NOBODY = { uid: 65534, gid: 65534 };

/** Test options that skip when root cannot run this checkout as an ordinary user, as in a clone below /root. */
export function needsOrdinaryUser() {
  if (process.getuid?.() !== 0) return {};
  const read = 'fs.readFileSync(process.argv[1])';
  const { status } = spawnSync(process.execPath, ['-e', read, import.meta.filename], { ...NOBODY, cwd: '/', env: {} });
  return status === 0 ? {} : { skip: 'only root can reach this checkout or this Node' };
}
