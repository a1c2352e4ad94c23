export { configViolations } from './config/check.ts';
export type * from './config/types.ts';
export { type FindOptions, findCandidates } from './discover.ts';
export { type Document, parseDocument, type Quirk, readDocument } from './document.ts';
export { createLocator, type Locator } from './locate.ts';
export type * from './model.ts';
export { readTarget } from './target.ts';
