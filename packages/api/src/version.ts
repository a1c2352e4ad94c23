import manifest from '../../../apps/cli/package.json' with { type: 'json' };

/** The version of plugproof as a whole, which reports and evidence name. It is fixed when this package is built. */
export const VERSION: string = manifest.version;
