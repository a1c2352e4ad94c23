import { AuditEventType, JsonObject, AuditSink, AuditHead, Report, Snapshot } from "./core.js";
interface AuditEvent { readonly formatVersion: 1; readonly session: string; readonly seq: number; readonly time: string; readonly type: AuditEventType; readonly prev: string | null; readonly data: JsonObject; readonly hash: string; }
interface AuditLogOptions { readonly payloads?: boolean; readonly label?: string; readonly now?: () => Date; }
interface AuditLog extends Required<AuditSink> { close(): void; }
declare function openAuditLog(path: string, options?: AuditLogOptions): AuditLog;
interface Check { readonly name: "signature" | "subject" | "verdict" | "sandbox" | "runtime" | "age" | "audit" | "audit-head"; readonly status: "pass" | "fail" | "incomplete" | "not-checked"; readonly code?: "malformed" | "other-key" | "bad-signature" | "other-subject" | "not-ready" | "no-sandbox" | "not-run" | "other-runtime" | "too-old" | "broken-chain" | "cut-off" | "head-missing"; readonly message: string; readonly detail?: readonly string[]; }
declare function verifyAuditLog(log: Uint8Array, head?: AuditHead): Check[];
declare const KEY_TYPES: readonly [ "ed25519", "p256"
];
type KeyType = (typeof KEY_TYPES)[number];
interface Signer { readonly fingerprint: string; sign(data: Uint8Array): Uint8Array | Promise<Uint8Array>; }
interface Verifier { readonly fingerprint: string; verify(data: Uint8Array, signature: Uint8Array): boolean; }
interface KeyPair { readonly privateKey: string; readonly publicKey: string; readonly fingerprint: string; }
declare function generateKeys(type?: KeyType): KeyPair;
declare function signerOf(pem: string, label?: string): Signer;
declare function verifierOf(pem: string, label?: string): Verifier;
interface Bundle { readonly mediaType: string; readonly verificationMaterial: { readonly publicKey: { readonly hint: string; }; }; readonly dsseEnvelope: { readonly payloadType: string; readonly payload: string; readonly signatures: readonly { readonly sig: string; }[]; }; }
declare function signStatement(statement: object, signer: Signer): Promise<Bundle>;
declare const isBundle: (json: unknown) => boolean;
declare const PREDICATE_TYPE = "urn:plugproof:gate:v1";
interface Content { readonly dirHash: string; readonly contentDigest: string; }
interface PackedPackage extends Content { readonly dir: string; readonly format: "npm" | "mcpb"; readonly sha256?: string; }
interface GitFacts { readonly commit?: string; readonly tags: readonly string[]; readonly clean: boolean; }
interface FilesArtifact extends Content { readonly kind: "folder" | "file" | "archive"; readonly name: string; readonly sha256?: string; readonly packages?: readonly PackedPackage[]; readonly excluded?: readonly string[]; readonly git?: GitFacts; }
type Artifact = FilesArtifact | { readonly kind: "remote"; readonly name: string; readonly sha256: string; };
interface Predicate { readonly formatVersion: 1; readonly createdAt: string; readonly artifacts: readonly Artifact[]; readonly allowDirty: boolean; readonly allowUntagged: boolean; readonly audit?: AuditHead; readonly report: Report; }
interface Subject { readonly name: string; readonly digest: { readonly sha256?: string; readonly dirHash?: string; }; }
interface Statement { readonly _type: string; readonly subject: readonly Subject[]; readonly predicateType: string; readonly predicate: Predicate; }
declare const statementOf: (facts: Omit<Predicate, "formatVersion">) => Statement;
declare const reportOf: (bundle: unknown, label?: string) => Report;
interface Candidate { readonly kind: Artifact["kind"]; readonly name: string; readonly sha256?: string; content?(excluded: readonly string[]): Content; packed?(pack: Pick<PackedPackage, "dir" | "format">, excluded: readonly string[]): Promise<Content | undefined>; }
declare const contentOf: (snapshot: Snapshot) => Content;
interface EvidenceRequirements { readonly verifier: Verifier; readonly candidates: readonly Candidate[]; readonly requireSandbox?: boolean; readonly requireRuntime?: boolean | string; readonly maxAgeMs?: number; readonly now?: Date; }
interface EvidenceResult { readonly ready: boolean; readonly checks: readonly Check[]; readonly statement?: Statement; }
declare function verifyEvidence(bundle: unknown, wanted: EvidenceRequirements): Promise<EvidenceResult>;
export { type Artifact, type AuditEvent, type AuditLog, type AuditLogOptions, type Bundle, type Candidate, type Check, type Content, type EvidenceRequirements, type EvidenceResult, type FilesArtifact, type GitFacts, KEY_TYPES, type KeyPair, type KeyType, PREDICATE_TYPE, type PackedPackage, type Predicate, type Signer, type Statement, type Subject, type Verifier, contentOf, generateKeys, isBundle, openAuditLog, reportOf, signStatement, signerOf, statementOf, verifierOf, verifyAuditLog, verifyEvidence };
