export { type Document, parseDocument, type Quirk, readDocument } from './document.ts';
export { createLocator, type Locator } from './locate.ts';
export type * from './model.ts';
