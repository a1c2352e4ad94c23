import { type Area, areaOf, type RuleId, type RuleInfo } from '@plugproof/core';
import type { Hit } from './rule.ts';

/** What only the author can mend, and does a user no harm, however grave it is for the author's release. */
const HOUSEKEEPING: readonly RuleId[] = [
  'changes/small-bump',
  'manifest/registry-schema',
  'manifest/registry-rule',
  'manifest/unstamped',
  'metadata/image-label',
  'metadata/mcp-name',
  'metadata/server-version',
  'metadata/tag-mismatch',
  'metadata/unreadable-file',
  'metadata/version-mismatch',
];

/** Of these, a warning is housekeeping. An error, or a part that a host drops, is still the user's concern. */
const HOUSEKEEPING_WARNINGS: readonly RuleId[] = [
  'manifest/duplicate-key',
  'manifest/ignored-field',
  'manifest/too-long',
  'manifest/unknown-key',
  'dependencies/engines',
  'dependencies/unbounded-range',
  'packaging/junk',
  'packaging/line-endings',
  'packaging/npm-12',
  'packaging/stale-build',
  // As warnings, these are about code that is not started, or that works once it is installed.
  'packaging/crlf-shebang',
  'packaging/missing-bin',
  'packaging/missing-import',
  'packaging/no-shebang',
  'packaging/undeclared-import',
  // Answers to what no host sends.
  'protocol/argument-validation',
  'protocol/header-mismatch',
  'protocol/http-unknown-method',
  'protocol/invalid-cursor',
  'protocol/invalid-params',
  'protocol/malformed-input',
  'protocol/missing-meta',
  'protocol/unknown-method',
  'protocol/unknown-prompt',
  'protocol/unknown-resource',
  'protocol/unknown-tool',
  'protocol/unsupported-version',
  'protocol/version-header',
  'protocol/version-negotiation',
  // Departures from the specification that hosts take in their stride.
  'protocol/capability-not-served',
  'protocol/completion',
  'protocol/crash-on-exit',
  'protocol/early-request',
  'protocol/logging',
  'protocol/modern-only-http',
  'protocol/progress',
  'protocol/reply-id',
  'protocol/reserved-error-code',
  'protocol/server-identity',
  'protocol/unrequested-log',
  'protocol/unstable-list',
];

const NOTHING_TO_DO = 'Only its author can mend this, and you need do nothing about it.';
const ANOTHER_VERSION = 'Pin a version that does not have this fault, and report it to the author.';
const DISTRUST = 'Do not install it until its author has explained this.';
const DENY_TOOL = 'Deny that tool in your host, or pin another version, and report it to the author.';
const WEIGH =
  'Decide whether its job needs this. List what you accept under "permissions" in your configuration, and anything else becomes an error.';
const KEEP_PRIVATE = 'Run it only where no other machine or web page can reach its port, and report it to the author.';
const OWN_HOME = 'Run it confined, with a home of its own, or do not install it.';
const LEFT_RUNNING = 'Look for processes that it leaves behind when your host quits, and report it to the author.';

/** For a rule that has no advice of its own below. */
const ADVICE_BY_AREA: Readonly<Record<Area, string>> = {
  manifest: ANOTHER_VERSION,
  metadata: ANOTHER_VERSION,
  packaging: ANOTHER_VERSION,
  security: 'Read the place shown before you install it. If it is not plainly harmless, leave it and tell its author.',
  dependencies: 'Install it from a lockfile of your own, so that you keep getting what you checked.',
  compatibility: 'If you use a host that is named, switch the tool off there, and report it to the author.',
  protocol: ANOTHER_VERSION,
  hooks: 'Do without that part of the plugin, or pin another version, and report it to the author.',
  behaviour: WEIGH,
  changes: 'Stay on the older version until you have accepted this change.',
};

/** `undefined` keeps the rule's own advice, which is about the reader's machine or configuration. */
const ADVICE: Readonly<Record<RuleId, string | undefined>> = {
  'changes/annotation': undefined,
  'changes/any': undefined,
  'changes/request': undefined,
  'changes/script': undefined,
  'changes/version-lowered': undefined,
  'changes/version-reused': DISTRUST,
  'changes/wording': undefined,
  'manifest/ambiguous-bin': 'Name the bin when you start it: npx --package PACKAGE BIN.',
  'manifest/expired-waiver': undefined,
  'manifest/unused-waiver': undefined,
  'metadata/tool-list': 'Review the tools that the server has, and not those that its manifest lists.',
  'packaging/native-binary': 'Check that it was built for your system and your version of Node.',
  'packaging/missing-at-run': DENY_TOOL,
  'packaging/secret-file': 'Tell its author in private. If it could publish the package, trust no later release yet.',
  'security/secret': 'Tell its author in private. If it could publish the package, trust no later release yet.',
  'security/concealment': DISTRUST,
  'security/encoded-command': DISTRUST,
  'security/hidden-text': DISTRUST,
  'security/hook-approves-all': 'Do not install it unless you want those tools to run without your approval.',
  'security/live-concealment': DISTRUST,
  'security/live-hidden-text': DISTRUST,
  'security/live-steering': 'Read the text. If you do not want your model to follow it, deny that tool in your host.',
  'security/low-trust': 'Choose another package or version, or waive the findings that you accept.',
  'security/plain-http': 'Send it no secret, and use it only on a network that you trust.',
  'security/unpinned-launcher':
    'It can start code that you have not checked. In your own entry, give an exact version.',
  'dependencies/advisory': 'Pin a version that has the fix, or waive this finding if the flaw cannot be reached.',
  'dependencies/deprecated': 'Move to what its notice names, or to another package that is still maintained.',
  'dependencies/install-script-failed': ANOTHER_VERSION,
  'dependencies/install-script': 'Read the script first, or install with --ignore-scripts and see if it still works.',
  'compatibility/case-collision': 'On macOS or Windows, pin another version. Report it to the author.',
  'compatibility/windows-name': 'On Windows, pin another version. Report it to the author.',
  'compatibility/windows-only': 'Use it on Windows only, or pin another version.',
  'hooks/assumed-program': 'Install that program first.',
  'hooks/space-in-path': 'Install it under a path with no space, and report it to the author.',
  'compatibility/tool-count': 'Switch off the tools that you do not need, in your host or by its own options.',
  'protocol/app-resource': DENY_TOOL,
  'protocol/bind-address': KEEP_PRIVATE,
  'protocol/crashed': 'If one tool does it, deny that tool in your host. Otherwise pin another version. Report it.',
  'protocol/image-type': DENY_TOOL,
  'protocol/origin': KEEP_PRIVATE,
  'protocol/output-mismatch': DENY_TOOL,
  'protocol/oversized-result': 'Ask that tool for less at a time, or deny it in your host.',
  'protocol/second-copy': 'Use it in one window at a time, or give each copy its own port if it lets you.',
  'protocol/slow-start': "Raise your host's start-up time-out for this server.",
  'protocol/start-failed':
    'If it asks for a variable or an argument, pass it with --env NAME=VALUE or --arg VALUE. Otherwise pin another version, and report it to the author.',
  'protocol/stdin-close': LEFT_RUNNING,
  'protocol/timeout':
    'If it needs an argument to speak stdio, pass it with --arg; if it serves HTTP, use --serves; if this machine is slow, raise --timeout. Otherwise pin another version.',
  'behaviour/cleanup-failed': undefined,
  'behaviour/credential-leak':
    'If one tool does it, deny that tool in your host. Otherwise do not install it until its author has explained this.',
  'behaviour/credential-read':
    'If its job needs that file, list it under permissions.credentials in your configuration. If not, run it confined, with a home of its own.',
  'behaviour/ignores-sigterm': LEFT_RUNNING,
  'behaviour/limit-reached': 'If you accept what it uses, raise the limit under sandbox.limits in your configuration.',
  'behaviour/open-port': KEEP_PRIVATE,
  'behaviour/read-only-folder': 'Start it in a folder that it may write to, and report it to the author.',
  'behaviour/read-only-package':
    'If a variable moves the file, set it with --env. Otherwise expect an update to lose it, and tell the author.',
  'behaviour/read-only-tool-wrote': 'Have your host ask before it runs that tool, or deny it.',
  'behaviour/ssh-key-read': `${DISTRUST} If SSH is its job, list the key under permissions.credentials.`,
  'behaviour/startup-file-write': OWN_HOME,
  'behaviour/host-settings-write': OWN_HOME,
  'behaviour/kills-processes': 'Run it confined, where it sees no other process, and report it to the author.',
  'behaviour/link-local':
    "If it is meant to use a cloud machine's own credentials, list the address under permissions.hosts. If not, run it confined.",
  'security/live-changed-tool':
    'Read both definitions in the report, and deny that tool in your host if they differ in meaning.',
  'protocol/tool-exception': DENY_TOOL,
};

/** A hit as it reads to someone who is reviewing another's release: what it means to a user, and what one can do. */
export function forReviewer({ id, severity: usual }: RuleInfo, hit: Hit): Hit {
  const severity = hit.severity ?? usual;
  const noticed = severity === 'error' || hit.effect !== undefined;
  if (HOUSEKEEPING.includes(id) || (HOUSEKEEPING_WARNINGS.includes(id) && !noticed))
    return { ...hit, severity: 'note', fix: NOTHING_TO_DO };
  if (id in ADVICE) return { ...hit, fix: ADVICE[id] ?? hit.fix };
  const area = areaOf(id);
  const isRemark = severity === 'note' && ADVICE_BY_AREA[area] === ANOTHER_VERSION;
  return { ...hit, fix: isRemark ? NOTHING_TO_DO : ADVICE_BY_AREA[area] };
}
