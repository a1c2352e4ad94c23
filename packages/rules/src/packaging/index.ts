import type { Rule } from '../rule.ts';
import { brokenConsoleScript } from './broken-console-script.ts';
import { crlfShebang } from './crlf-shebang.ts';
import { installFailed } from './install-failed.ts';
import { junk } from './junk.ts';
import { lineEndings } from './line-endings.ts';
import { localSpecifier } from './local-specifier.ts';
import { missingBin } from './missing-bin.ts';
import { missingImport } from './missing-import.ts';
import { nativeBinary } from './native-binary.ts';
import { noConsoleScript } from './no-console-script.ts';
import { noShebang } from './no-shebang.ts';
import { npm12 } from './npm-12.ts';
import { secretFile } from './secret-file.ts';
import { specialFile } from './special-file.ts';
import { staleBuild } from './stale-build.ts';
import { symlink } from './symlink.ts';
import { undeclaredImport } from './undeclared-import.ts';
import { uninstalledModules } from './uninstalled-modules.ts';

export const packagingRules: readonly Rule[] = [
  missingBin,
  noConsoleScript,
  brokenConsoleScript,
  noShebang,
  crlfShebang,
  lineEndings,
  missingImport,
  undeclaredImport,
  uninstalledModules,
  localSpecifier,
  installFailed,
  secretFile,
  junk,
  npm12,
  symlink,
  specialFile,
  nativeBinary,
  staleBuild,
];
