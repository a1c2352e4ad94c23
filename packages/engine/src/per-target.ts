import type { LaunchSettings, PerTarget } from './settings.ts';

/** The settings that hold for the target with this path. */
export const forTarget = <T extends PerTarget<T>>(settings: T, path: string): T =>
  settings.ofTarget?.(path) ?? settings;

/** A context of planning or running, narrowed to one target. */
export function withLaunchOf<T extends { readonly launch: LaunchSettings }>(context: T, path: string): T {
  const launch = forTarget(context.launch, path);
  return launch === context.launch ? context : { ...context, launch };
}
