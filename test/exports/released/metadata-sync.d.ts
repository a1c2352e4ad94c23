import { JsonObject, HostId, Place } from "./core.js";
import { Client, Offer, ConfigServer, RegistryServer, Listing, Target, Located } from "./manifest-schema.js";
interface Edit { readonly file: string; readonly before?: Uint8Array; readonly after: Uint8Array; readonly mode?: number; }
interface ApplyOptions { readonly cwd?: string; readonly beforeWrite?: (step: "stage" | "back-up" | "replace", file: string) => void; }
declare function applyEdits(edits: readonly Edit[], { cwd, beforeWrite }?: ApplyOptions): void;
interface ServerFile extends Pick<Client, "key" | "syntax"> { readonly file: string; readonly before?: Uint8Array; readonly initial?: string; readonly mayHaveIt?: boolean; }
declare function addServer({ file, before, key, syntax, initial, mayHaveIt }: ServerFile, name: string, entry: JsonObject): Promise<Edit>;
interface Choice { readonly registrySource?: Offer["kind"]; readonly variant?: number; }
interface ConvertOptions extends Choice { readonly name?: string; readonly tools?: readonly string[]; readonly set?: readonly string[]; }
interface Converted { readonly name: string; readonly server: ConfigServer; readonly variables: readonly string[]; readonly notes: readonly string[]; }
declare function convertEntry(entry: RegistryServer, options?: ConvertOptions): Converted;
interface ClientEntry { readonly entry: JsonObject; readonly notes: readonly string[]; }
declare function inDialect(host: HostId, server: ConfigServer): ClientEntry;
declare function textEdit(file: string, before: Uint8Array | undefined, change: (text: string) => string): Edit;
interface VersionSite { readonly kind: "package" | "manifest" | "listing" | "lockfile" | "registry" | "registry-package" | "launcher" | "changelog"; readonly version: string; readonly at: Place; readonly manual?: string; }
interface BrokenFile { readonly at: Place; readonly message: string; }
declare const isStamped: (version: string) => boolean;
declare const sameVersion: (a: string, b: string) => boolean;
declare const compareReleases: (a: string, b: string) => number;
declare function sameProduct(a: string, b: string): boolean;
declare function versionBefore({ at }: VersionSite, text: string, listings?: readonly Listing[]): unknown;
declare function registryNameOf(target: Target, registry: "npm" | "pypi"): Located<string> | undefined;
interface VersionChange { readonly file: string; readonly from: string; readonly to: string; }
interface SyncPlan { readonly edits: readonly Edit[]; readonly changes: readonly VersionChange[]; readonly manual: readonly (VersionChange & { readonly action: string; })[]; }
declare function planSync(targets: readonly Target[], { to }?: { readonly to?: string; }): SyncPlan;
interface Versions { readonly source?: VersionSite; readonly sites: readonly VersionSite[]; readonly names: readonly string[]; readonly loose: boolean; readonly unpublished: boolean; readonly broken: readonly BrokenFile[]; }
declare function readVersions(target: Target): Versions;
declare function agrees(site: VersionSite, version: string): boolean;
export { type ApplyOptions, type BrokenFile, type ClientEntry, type ConvertOptions, type Converted, type Edit, type ServerFile, type SyncPlan, type VersionChange, type VersionSite, type Versions, addServer, agrees, applyEdits, compareReleases, convertEntry, inDialect, isStamped, planSync, readVersions, registryNameOf, sameProduct, sameVersion, textEdit, versionBefore };
