import { readServeCommand, type ServeCommand } from '@plugproof/core/internal';
import type { Server } from '@plugproof/manifest-schema';

/** What a server's entry asks of `plugproof serve`, if that is its command. */
export function servedAs({ declared, launch }: Server): ServeCommand | undefined {
  const args = declared.args.map(({ value }) => value);
  // A typed command has only a launch, and so has one that its host splits at spaces.
  return (
    (declared.command && readServeCommand(declared.command.value, args)) ??
    (launch?.kind === 'stdio' ? readServeCommand(launch.command, launch.args) : undefined)
  );
}
