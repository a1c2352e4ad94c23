import { type ComingRelease, isObject, type JsonObject } from '@plugproof/core';
import { parseDocument } from '@plugproof/manifest-schema';

/** A folder in which a release tool may be configured. It may lie above the files that were opened. */
export interface ToolFolder {
  /** The names in one of its folders, or in itself for `''`. None when there is no such folder. */
  list(folder: string): readonly string[];
  text(file: string): string | undefined;
}

/** A package at or below a `ToolFolder`, with paths from there. */
export interface Releasable {
  readonly dir: string;
  /** The name in its package.json. */
  readonly npmName?: string;
  /** The file that states its version. */
  readonly versionFile?: string;
  /** Its version is a blank, such as `0.0.0-development`. */
  readonly blank?: boolean;
}

/** A release tool, as one folder configures it. */
export interface ReleaseTool {
  /** What it is going to do to the package, if anything. `file` is from the tool's folder. */
  coming(one: Releasable): ComingRelease | undefined;
  /** Whether it always gives the two one version. */
  links?(one: Releasable, other: Releasable): boolean;
}

export function objectIn(folder: ToolFolder, file: string): JsonObject | undefined {
  const text = folder.text(file);
  const value = text === undefined ? undefined : parseDocument(file, Buffer.from(text)).value;
  return isObject(value) ? value : undefined;
}

export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
