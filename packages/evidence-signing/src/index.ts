export type { AuditEvent } from './audit-event.ts';
export { type AuditLog, type AuditLogOptions, openAuditLog } from './audit-log.ts';
export { verifyAuditLog } from './audit-verify.ts';
export { type Bundle, isBundle, signStatement } from './bundle.ts';
export type { Check } from './check.ts';
export {
  generateKeys,
  KEY_TYPES,
  type KeyPair,
  type KeyType,
  type Signer,
  signerOf,
  type Verifier,
  verifierOf,
} from './keys.ts';
export {
  type Artifact,
  type Content,
  type FilesArtifact,
  type GitFacts,
  type PackedPackage,
  PREDICATE_TYPE,
  type Predicate,
  reportOf,
  type Statement,
  type Subject,
  statementOf,
} from './statement.ts';
export { type Candidate, contentOf } from './subject.ts';
export { type EvidenceRequirements, type EvidenceResult, verifyEvidence } from './verify.ts';
