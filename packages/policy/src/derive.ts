// Some launches are known only once the code is installed, or has been tried. Each rests on the permit of a planned one.
import type { Permit } from './admit.ts';
import type { Workload } from './workload.ts';

type HowItStarts = Pick<Workload, 'launch' | 'command' | 'values' | 'variables'>;

const isConfined = ({ sandbox }: Workload): boolean => sandbox.backend !== 'none' && sandbox.backend !== 'custom';

/** A guess may go wrong in any way, so it is tried only where nothing outside the sandbox can be reached or changed. */
export function allowsGuesses({ workload, exact }: Permit): boolean {
  const { network, secrets, sharedPaths = [] } = workload;
  const isSealedOff = network.length === 0 && secrets.length === 0 && !sharedPaths.some(({ writable }) => writable);
  return !exact && isConfined(workload) && isSealedOff;
}

/** The same workload with other arguments or values. It has no grant that the first one lacks. */
export function permitGuess(permit: Permit, guess: Partial<HowItStarts>): Permit {
  if (!allowsGuesses(permit)) throw new Error(`a guess was made for ${permit.workload.name}, which allows none`);
  const { launch, command, values, variables } = { ...permit.workload, ...guess };
  return { ...permit, workload: { ...permit.workload, launch, command, values, variables } };
}

/** An install script of a workload's code gets its sandbox and its network, and none of its secrets, values or mounts. */
export function permitInstallScript(
  permit: Permit,
  { id, name, launch, command }: Pick<Workload, 'id' | 'name' | 'launch' | 'command'>,
): Permit | undefined {
  if (permit.scriptsOff || !isConfined(permit.workload)) return undefined;
  const withheld = { secrets: [], values: {}, variables: [], sharedPaths: undefined };
  return {
    ...permit,
    workload: { ...permit.workload, ...withheld, kind: 'install-script', id, name, launch, command },
  };
}
