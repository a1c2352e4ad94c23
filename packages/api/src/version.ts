import manifest from '../package.json' with { type: 'json' };

/** The version of plugproof as a whole, which reports and evidence name. This package and the CLI always share it. */
export const VERSION: string = manifest.version;
