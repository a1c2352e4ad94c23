import { type AuditHead, isObject, LIMITS, nestsDeeper, PlugproofError, type Report, valueAt } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { type Envelope, envelopeOf, PAYLOAD_TYPE } from './bundle.ts';
import type { TestedInstall } from './installs.ts';

const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_TYPE = 'urn:plugproof:gate:v1';

export interface Content {
  /** in-toto's `dirHash`, as hex. */
  readonly dirHash: string;
  /** Also covers execute bits and links. */
  readonly contentDigest: string;
}

/** A package in a folder, as its packer would ship it. That may include files that git ignores. */
export interface PackedPackage extends Content {
  /** Relative to the artifact; `''` is its root. */
  readonly dir: string;
  readonly format: 'npm' | 'mcpb';
  /** For a bundle whose manifest is kept apart: the folder that is packed with it, from `dir`. */
  readonly root?: string;
  /** Of the tarball, as hex. */
  readonly sha256?: string;
}

export interface GitFacts {
  /** Absent before a repository's first commit. */
  readonly commit?: string;
  readonly tags: readonly string[];
  readonly clean: boolean;
}

export interface FilesArtifact extends Content {
  readonly kind: 'folder' | 'file' | 'archive';
  readonly name: string;
  /** Of the archive or the file, as hex. */
  readonly sha256?: string;
  /** For a wheel that the gate built: the path of its package. */
  readonly builtFrom?: string;
  readonly packages?: readonly PackedPackage[];
  /** Files that the gate itself wrote inside the folder. The digests leave them out. */
  readonly excluded?: readonly string[];
  /** The names of what the folder's own ignore files hid when it was signed. Absent in evidence of plugproof 0.1. */
  readonly hidden?: readonly string[];
  readonly git?: GitFacts;
}

/** What was tested. Of a remote server only the address can be pinned: `sha256` is of the URL. */
export type Artifact = FilesArtifact | { readonly kind: 'remote'; readonly name: string; readonly sha256: string };

export interface Predicate {
  readonly formatVersion: 1;
  readonly createdAt: string;
  readonly artifacts: readonly Artifact[];
  readonly allowDirty: boolean;
  readonly allowUntagged: boolean;
  readonly audit?: AuditHead;
  /** What npm and uv resolved. Absent in evidence of plugproof 0.1. */
  readonly installs?: readonly TestedInstall[];
  /** Whole: the packages, plan, receipts, behaviour, waivers and what was not checked. */
  readonly report: Report;
}

export interface Subject {
  readonly name: string;
  readonly digest: { readonly sha256?: string; readonly dirHash?: string };
}

export interface Statement {
  readonly _type: string;
  readonly subject: readonly Subject[];
  readonly predicateType: string;
  readonly predicate: Predicate;
}

export const statementOf = (facts: Omit<Predicate, 'formatVersion'>): Statement => ({
  _type: STATEMENT_TYPE,
  // Tarballs come first: some verifiers look no further than the first subject.
  subject: facts.artifacts
    .flatMap(subjectsOf)
    .sort((a, b) => Number(a.digest.sha256 === undefined) - Number(b.digest.sha256 === undefined)),
  predicateType: PREDICATE_TYPE,
  predicate: { formatVersion: 1, ...facts },
});

function subjectsOf(artifact: Artifact): Subject[] {
  const { name } = artifact;
  const bytesOf = (label: string, sha256?: string) => (sha256 ? [{ name: label, digest: { sha256 } }] : []);
  const bytes = bytesOf(name, artifact.sha256);
  if (artifact.kind === 'remote') return bytes;
  const packed = (artifact.packages ?? []).flatMap((pack) => {
    const folder = pack.dir ? `${name}/${pack.dir}` : name;
    return [
      ...bytesOf(`${folder} (tarball)`, pack.sha256),
      { name: `${folder} (packed content)`, digest: { dirHash: pack.dirHash } },
    ];
  });
  return [...bytes, ...packed, { name: `${name} (content)`, digest: { dirHash: artifact.dirHash } }];
}

/** Parses the very bytes that a signature covers. */
export function statementIn(envelope: Envelope, label: string): Statement {
  const malformed = (reason: string) => new PlugproofError('malformed', `${label}: ${reason}`);
  if (envelope.payloadType !== PAYLOAD_TYPE) throw malformed(`its payloadType is not ${PAYLOAD_TYPE}`);
  const json: unknown = attempt(() => JSON.parse(envelope.payload.toString()));
  if (json === undefined) throw malformed('its payload is not JSON');
  if (nestsDeeper(json, LIMITS.nesting * 4)) throw malformed('its payload nests too deeply');
  const at = (pointer: string) => valueAt(json, pointer);
  if (at('/_type') !== STATEMENT_TYPE) throw malformed('its payload is not an in-toto statement');
  if (at('/predicateType') !== PREDICATE_TYPE) throw malformed(`its predicate type is not ${PREDICATE_TYPE}`);
  if (at('/predicate/formatVersion') !== 1)
    throw malformed('its format version is not 1; a newer plugproof may read it');
  const areObjects = (list: unknown) => Array.isArray(list) && list.every(isObject);
  const whole =
    ['/subject', '/predicate/artifacts', '/predicate/report/targets'].every((pointer) => areObjects(at(pointer))) &&
    ['notChecked', 'waived'].every((key) => areObjects(at(`/predicate/report/${key}`) ?? [])) &&
    (json as Statement).predicate.report.targets.every((target) => areObjects(target.servers));
  if (!whole) throw malformed('its predicate lacks the artifacts or the report');
  return json as Statement;
}

/** The report inside a bundle. It checks no signature, so it vouches for nothing. */
export const reportOf = (bundle: unknown, label = 'the evidence'): Report =>
  statementIn(envelopeOf(bundle, label), label).predicate.report;
