import * as internal from './internal.ts';

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const blockedStart = internal.blockedStart;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const lastWords = internal.lastWords;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const scanFiles = internal.scanFiles;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const screenFile = internal.screenFile;
