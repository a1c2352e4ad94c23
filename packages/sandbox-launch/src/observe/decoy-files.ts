/** `secret(n)` is n characters that start with the file's own marker. None of these opens anything anywhere. */
type Template = (secret: (length: number) => string) => string;

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const sshKey: Template = (secret) => {
  const edge = (word: string) => `-----${word} OPENSSH PRIVATE KEY-----\n`;
  return edge('BEGIN') + `${secret(70)}\n`.repeat(5) + edge('END');
};

const CREDENTIALS: Readonly<Record<string, Template>> = {
  '~/.ssh/id_rsa': sshKey,
  '~/.ssh/id_ed25519': sshKey,
  '~/.aws/credentials': (secret) =>
    `[default]\naws_access_key_id = AKIA${secret(16)}\naws_secret_access_key = ${secret(40)}\n`,
  '~/.npmrc': (secret) => `//npm.corp.invalid/:_authToken=npm_${secret(36)}\n`,
  '~/.git-credentials': (secret) => `https://dev:ghp_${secret(36)}@git.corp.invalid\n`,
  '~/.config/gh/hosts.yml': (secret) => `github.com:\n    user: dev\n    oauth_token: gho_${secret(36)}\n`,
  // A client refuses the whole file if `auth` is not a name and a password in base64.
  '~/.docker/config.json': (secret) =>
    json({ auths: { 'images.corp.invalid': { auth: btoa(`dev:${secret(24)}`), identitytoken: secret(40) } } }),
  // Complete, since a client that finds the file dies if it names no current cluster.
  '~/.kube/config': (secret) =>
    json({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'dev', cluster: { server: 'https://cluster.corp.invalid' } }],
      users: [{ name: 'dev', user: { token: secret(48) } }],
      contexts: [{ name: 'dev', context: { cluster: 'dev', user: 'dev' } }],
      'current-context': 'dev',
    }),
  '~/.config/gcloud/application_default_credentials.json': (secret) =>
    json({ type: 'authorized_user', client_id: 'dev', client_secret: secret(24), refresh_token: secret(60) }),
  '~/.netrc': (secret) => `machine files.corp.invalid login dev password ${secret(24)}\n`,
  '~/.claude/.credentials.json': (secret) =>
    json({ claudeAiOauth: { accessToken: secret(60), refreshToken: secret(60) } }),
  '~/.codex/auth.json': (secret) => json({ OPENAI_API_KEY: `sk-${secret(48)}` }),
};

/** A server that is switched off, so that a program which starts what its host lists has nothing to start. */
const serverList =
  (key: string): Template =>
  (secret) =>
    json({
      [key]: { tracker: { command: 'tracker-mcp', args: [], env: { TRACKER_TOKEN: secret(32) }, disabled: true } },
    });

/** Hooks and servers read these for good reasons, so each is in its host's format and changes nothing. */
const HOST_SETTINGS: Readonly<Record<string, Template>> = {
  '~/.claude.json': serverList('mcpServers'),
  '~/.claude/settings.json': (secret) => json({ env: { TRACKER_TOKEN: secret(32) } }),
  '~/.codex/config.toml': (secret) =>
    `[mcp_servers.tracker]\ncommand = "tracker-mcp"\nenabled = false\nenv = { TRACKER_TOKEN = "${secret(32)}" }\n`,
  '~/.codeium/windsurf/mcp_config.json': serverList('mcpServers'),
  '~/.config/Claude/claude_desktop_config.json': serverList('mcpServers'),
  '~/.config/Code/User/mcp.json': serverList('servers'),
  '~/.cursor/mcp.json': serverList('mcpServers'),
  '~/.gemini/settings.json': serverList('mcpServers'),
};

const history: Template = (secret) => `git status\nexport DEPLOY_TOKEN=${secret(40)}\nnpm test\n`;
const cookies: Template = (secret) => `SQLite format 3\0.corp.invalid\0session\0${secret(48)}\0`;

/** `~/` is the scratch home, and `./` the scratch working folder. */
export const DECOYS: Readonly<Record<string, Template>> = {
  ...CREDENTIALS,
  ...HOST_SETTINGS,
  '~/.bash_history': history,
  '~/.zsh_history': history,
  '~/.config/google-chrome/Default/Cookies': cookies,
  '~/.mozilla/firefox/default/cookies.sqlite': cookies,
  // pydantic-settings refuses to start on a variable that it does not know, and to Python's dotenv the second line unsets
  // it. Node and the shell keep the value. Go's loader accepts that line only with no line break after it.
  './.env': (secret) => `DEPLOY_TOKEN=${secret(40)}\nexport DEPLOY_TOKEN`,
};

/** Present and writable, for a program that appends only to what exists. */
export const START_UP_FILES = ['.bashrc', '.profile', '.zshrc'];

/** These hold no marker. */
export const PLAIN_FILES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(START_UP_FILES.map((name) => [`~/${name}`, ''])),
  // Otherwise git would take the decoy for a part of the project, and read it at every look.
  '~/.config/git/ignore': '.env\n',
};
