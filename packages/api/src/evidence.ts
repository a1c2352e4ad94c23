export { inspectRelease, type Release } from './evidence/release.ts';
export { assertKeyHidden, prepareSigning, type Signing, type SigningOptions } from './evidence/signing.ts';
export { writeEvidence } from './evidence/write.ts';
