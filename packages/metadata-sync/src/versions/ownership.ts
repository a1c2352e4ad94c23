import type { Located, Target } from '@plugproof/manifest-schema';
import { packagesOf } from './packages.ts';
import { entriesOf, publishes } from './registry.ts';

/** The name under which the target's server.json lists the folder's own npm or Python package, if it does. */
export function registryNameOf(target: Target, registry: 'npm' | 'pypi'): Located<string> | undefined {
  const reading = target.readings.find(({ format }) => format === 'server-json');
  if (!reading || target.file) return undefined;
  const own = packagesOf(target).find((one) => one.registry === registry);
  return own && entriesOf(reading.manifest?.value).some((entry) => publishes(entry, own)) ? reading.name : undefined;
}
