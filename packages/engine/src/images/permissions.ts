import type { Restriction, StagedImage } from '@plugproof/artifact/internal';
import { SandboxError } from '@plugproof/sandbox-launch';
import { accountOf, ImageTree } from '@plugproof/sandbox-launch/internal';

const [READ, EXECUTE] = [4, 1];

/**
 * Why the image's user could not start its program or read its script under Docker. In our sandbox every file is
 * readable, so such a fault shows only in the owners and modes that the layers state.
 */
export function whyDenied(
  root: NonNullable<StagedImage['root']>,
  user: string,
  program: string,
  script?: string,
): string | undefined {
  try {
    const { uid, gid } = accountOf(user, new ImageTree(root.folder));
    if (uid === 0) return undefined;
    const allows = ({ mode, ...owner }: Restriction, needed: number) => {
      // The user may be a member of further groups, though hardly of root's.
      const asOthers = owner.gid === 0 && gid !== 0 ? mode : mode | (mode >> 3);
      return ((owner.uid === uid ? mode >> 6 : asOthers) & needed) !== 0;
    };
    const barrierTo = (path: string, needed: number) =>
      root.restrictionsOn(path)?.find((each) => !allows(each, each.isFolder ? EXECUTE : needed));
    const barrier = barrierTo(program, EXECUTE) ?? (script === undefined ? undefined : barrierTo(script, READ));
    if (!barrier) return undefined;
    const mode = barrier.mode.toString(8).padStart(4, '0');
    return `the image runs as ${user}, who may not use /${barrier.path} (owner ${barrier.uid}, mode ${mode})`;
  } catch (error) {
    if (error instanceof SandboxError) return error.message.replace(/^The/, 'the');
    throw error;
  }
}
