import type { Rule } from '../rule.ts';
import { concealment } from './concealment.ts';
import { encodedCommand } from './encoded-command.ts';
import { escapingSymlink } from './escaping-symlink.ts';
import { hiddenText } from './hidden-text.ts';
import { loaderVariable } from './loader-variable.ts';
import { pathEscape } from './path-escape.ts';
import { pipedDownload } from './piped-download.ts';
import { plainHttp } from './plain-http.ts';
import { secret } from './secret.ts';
import { shellWrapper } from './shell-wrapper.ts';
import { steering } from './steering.ts';
import { tlsDisabled } from './tls-disabled.ts';
import { unpinnedLauncher } from './unpinned-launcher.ts';
import { unscannedFile } from './unscanned-file.ts';
import { urlCredentials } from './url-credentials.ts';

export const securityRules: readonly Rule[] = [
  secret,
  urlCredentials,
  pipedDownload,
  encodedCommand,
  shellWrapper,
  pathEscape,
  escapingSymlink,
  loaderVariable,
  plainHttp,
  tlsDisabled,
  unpinnedLauncher,
  hiddenText,
  concealment,
  steering,
  unscannedFile,
];
