const V8_11_FLAGS =
  '--interrupt-budget=400000 --no-turbo-inlining --no-parallel-scavenge --semi-space-growth-factor=16';

/**
 * Node 20's compiler and collector take the core that a worker or a server needs, for a run too short to repay them.
 * Call this late: code that is loaded afterwards cannot use stored bytecode, Node's own included.
 */
export function spareOtherCores(): void {
  if (process.versions.v8.startsWith('11.')) process.getBuiltinModule('node:v8').setFlagsFromString(V8_11_FLAGS);
}
