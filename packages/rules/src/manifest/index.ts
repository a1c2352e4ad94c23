import type { Rule } from '../rule.ts';
import { ambiguousBin } from './ambiguous-bin.ts';
import { duplicateKey } from './duplicate-key.ts';
import { duplicateName } from './duplicate-name.ts';
import { fileCase } from './file-case.ts';
import { ignoredField } from './ignored-field.ts';
import { invalidArchive } from './invalid-archive.ts';
import { invalidFrontmatter } from './invalid-frontmatter.ts';
import { invalidHook } from './invalid-hook.ts';
import { invalidJson } from './invalid-json.ts';
import { invalidName } from './invalid-name.ts';
import { invalidPath } from './invalid-path.ts';
import { invalidServer } from './invalid-server.ts';
import { invalidToml } from './invalid-toml.ts';
import { invalidValue } from './invalid-value.ts';
import { misplacedFile } from './misplaced-file.ts';
import { missingField } from './missing-field.ts';
import { missingFile } from './missing-file.ts';
import { nameMismatch } from './name-mismatch.ts';
import { noManifest } from './no-manifest.ts';
import { notExecutable } from './not-executable.ts';
import { notShipped } from './not-shipped.ts';
import { registryRule } from './registry-rule.ts';
import { registrySchema } from './registry-schema.ts';
import { relativePath } from './relative-path.ts';
import { tooLong } from './too-long.ts';
import { unknownKey } from './unknown-key.ts';
import { unquotedRoot } from './unquoted-root.ts';
import { unresolvedPlaceholder } from './unresolved-placeholder.ts';
import { unstamped } from './unstamped.ts';
import { wrongType } from './wrong-type.ts';

export const manifestRules: readonly Rule[] = [
  invalidArchive,
  invalidJson,
  duplicateKey,
  missingField,
  wrongType,
  invalidValue,
  invalidName,
  nameMismatch,
  duplicateName,
  unknownKey,
  ignoredField,
  tooLong,
  invalidPath,
  missingFile,
  fileCase,
  notShipped,
  misplacedFile,
  notExecutable,
  invalidServer,
  unresolvedPlaceholder,
  relativePath,
  unquotedRoot,
  invalidHook,
  invalidFrontmatter,
  noManifest,
  ambiguousBin,
  invalidToml,
  registrySchema,
  registryRule,
  unstamped,
];
