import * as files from './files.ts';
import * as text from './text.ts';

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const literalPattern = text.literalPattern;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const plural = text.plural;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const readInto = files.readInto;

/** @deprecated A helper of plugproof's own. It stays, but is no part of the API. */
export const tooLarge = files.tooLarge;
