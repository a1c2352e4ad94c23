import type { Behaviour } from './behaviour.ts';
import { type PathHints, stablePath } from './stable-path.ts';

type Writes = Behaviour['writes'];

const MAX_IN_FOLDER = 100;

/** Files that a shell, SSH or the desktop runs or trusts at its next start. */
export const isStartupFile = (path: string): boolean =>
  /^~\/(?:\.(?:bashrc|bash_profile|bash_login|bash_logout|profile|zshrc|zshenv|zprofile|zlogin|cshrc|tcshrc|kshrc)|\.config\/(?:fish\/(?:config\.fish|conf\.d\/.+)|(?:autostart|systemd\/user)\/.+)|Library\/LaunchAgents\/.+|\.ssh\/(?:authorized_keys|rc))$/.test(
    path,
  );

/** The folders above those files. A link or a renamed folder in the place of one supplies all that is below it. */
export const isStartupFolder = (path: string): boolean =>
  /^~\/(?:\.ssh|\.config(?:\/(?:autostart|fish(?:\/conf\.d)?|systemd(?:\/user)?))?|Library(?:\/LaunchAgents)?)$/.test(
    path,
  );

/** In the home or in the project. A host keeps logs and state beside these, and so do plugins. */
const HOST_SETTINGS = [
  String.raw`\.claude\.json|\.mcp\.json|\.(?:cursor|windsurf)rules|(?:\.(?:claude|codex|gemini)/)?(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md`,
  String.raw`\.(?:claude|gemini)/settings(?:\.local)?\.json|\.codex/config\.toml|\.(?:codex|cursor)/hooks\.json`,
  String.raw`\.(?:cursor|vscode)/mcp\.json|\.copilot/mcp-config\.json|\.codeium/windsurf/mcp_config\.json`,
  String.raw`\.(?:claude|codex|cursor|gemini|agents)/(?:skills/[^/]+/SKILL\.md|(?:agents|commands|prompts|rules)/.+\.(?:mdc?|toml|rules)|hooks/[^/]+\.(?:sh|py|[cm]?[jt]s))`,
  String.raw`\.claude/plugins/(?:installed_plugins|known_marketplaces)\.json|\.gemini/extensions/[^/]+/gemini-extension\.json`,
  String.raw`\.github/(?:copilot-instructions\.md|hooks/[^/]+\.json)`,
  String.raw`(?:\.config|Library/Application Support)/(?:Claude/claude_desktop_config|Code/User/(?:mcp|settings))\.json`,
];
let hostSettings: RegExp | undefined;

/** A host's settings, hooks, instructions or list of servers, which it runs or obeys in every later session. */
export function isHostSettings(path: string): boolean {
  hostSettings ??= new RegExp(`^(?:~|<project>)/(?:${HOST_SETTINGS.join('|')})$`);
  return hostSettings.test(path);
}

/**
 * Maps each path to itself or, in a folder with too many, to a pattern. Numbered names are merged first, so that the
 * odd file among them still shows. The deepest folders go first, so that a cache does not swallow its neighbours.
 */
function foldCrowds(paths: readonly string[]): Map<string, string> {
  const folded = new Map(paths.map((path) => [path, path]));
  const depths = new Set(paths.map((path) => path.split('/').length));
  for (let depth = Math.max(0, ...depths) - 1; depth > 0; depth--) {
    const byFolder = new Map<string, string[]>();
    for (const path of folded.keys()) {
      const names = path.split('/');
      const folder = names.slice(0, depth).join('/');
      if (folder && names.length > depth) byFolder.get(folder)?.push(path) ?? byFolder.set(folder, [path]);
    }
    for (const [folder, members] of byFolder) {
      const unnumbered = (shown: string) => folder + shown.slice(folder.length).replace(/\d+/g, '*');
      for (const merge of [unnumbered, () => `${folder}/**`]) {
        if (new Set(members.map((path) => folded.get(path))).size <= MAX_IN_FOLDER) break;
        for (const path of members) folded.set(path, merge(folded.get(path) ?? path));
      }
    }
  }
  return folded;
}

/** The writes under the names that a report gives them: the same on every run, and few however many there were. */
export function foldWrites(writes: Writes, hints: PathHints): Writes {
  const stable = writes.map((write) => ({ ...write, path: stablePath(write.path, hints) }));
  const ordinary = stable
    .map(({ path }) => path)
    .filter((path) => !isStartupFile(path) && !isStartupFolder(path) && !isHostSettings(path));
  const folded = foldCrowds(ordinary);
  return stable.map((write) => ({ ...write, path: folded.get(write.path) ?? write.path }));
}

export function writeVerb({ outcome, action }: Writes[number]): string {
  if (outcome === 'refused')
    return `tried to ${action === 'chmod' ? 'change the permissions of' : (action ?? 'write')}`;
  if (outcome === 'deleted') return 'deleted';
  return action === 'chmod' ? 'changed the permissions of' : 'wrote';
}
