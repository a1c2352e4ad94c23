export { chooseBackend, tryBackends } from './choose.ts';
export { DEFAULT_IMAGE, DEFAULT_LIMITS } from './defaults.ts';
export { SandboxError, type SandboxErrorCode } from './errors.ts';
export { launch } from './launch.ts';
export { detectSurroundings } from './surroundings.ts';
export type * from './types.ts';
