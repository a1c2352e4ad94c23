import * as internal from './internal.ts';

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const plural = internal.plural;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const reasonOf = internal.reasonOf;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const suggest = internal.suggest;
