/** How a family of launchers reads its arguments. */
export interface LauncherSyntax {
  readonly ecosystem: string;
  /** Flags whose value is the next argument. */
  readonly takesValue?: RegExp;
  /** The flag that names the package. The first plain word is then the program to start. */
  readonly packageFlag?: RegExp;
  /** The flag that names a further package to install. */
  readonly dependencyFlag?: RegExp;
  /** The first plain word is always a program or a script, and never a package. */
  readonly startsProgram?: boolean;
  /** What a word must start with to be a package. */
  readonly prefix?: string;
  /** Flags, as `FLAG[=VALUE]`, that change nothing about what runs. Absent when the launcher is itself the runtime. */
  readonly harmless?: RegExp;
}

interface LauncherProgram {
  readonly syntax?: LauncherSyntax;
  /** The subcommands that fetch something. Absent when the program always does. */
  readonly verbs?: readonly string[];
  /** The words that stand before the package, where they are not just the verb. */
  readonly runs?: readonly string[];
  /** The verbs that read their arguments in another way than `syntax`. */
  readonly byVerb?: Readonly<Record<string, LauncherSyntax>>;
}

export const NPM: LauncherSyntax = {
  ecosystem: 'npm',
  takesValue:
    /^(?:-[pcwC]|--(?:package|call|registry|@[\w.-]+:registry|prefix|dir|cwd|cache|node-options|userconfig|loglevel|reporter|allow-build|workspace|filter|before|tag|script-shell))$/,
  packageFlag: /^(?:-p|--package)$/,
  harmless:
    /^(?:-[yqs]+|--(?:yes(?:=true)?|quiet|silent|bun|prefer-(?:online|offline)|ignore-(?:existing|scripts)|no-(?:audit|fund|progress|update-notifier)|(?:loglevel|allow-build|reporter)(?:=.*)?))$/,
};

const PYPI: LauncherSyntax = {
  ecosystem: 'pypi',
  takesValue:
    /^(?:-[pwifcPC]|--(?:from|spec|python(?:-\w+)?|with(?:-\w+)?|(?:extra-|default-)?index(?:-url|-strategy)?|find-links|env-file|directory|project|(?:build-)?constraints?|overrides?|prerelease|resolution|exclude-newer|(?:refresh|upgrade|reinstall)-package|cache-dir|config-file|link-mode|color|allow-insecure-host|pip-args|extra|(?:no-|only-)?group|package))$/,
  packageFlag: /^--(?:from|spec)$/,
  dependencyFlag: /^(?:-w|--with)$/,
  harmless:
    /^(?:-[qvnUms]+|--(?:quiet|verbose|refresh|upgrade|reinstall|isolated|native-tls|system-certs|frozen|locked|active|exact|module|script|no-(?:cache|cache-dir|progress|config|project|dev|sync|env-file|default-groups))|(?:-[pw]|--(?:python|with|with-requirements|directory|project|extra|color|link-mode|cache-dir|python-preference|(?:refresh|upgrade|reinstall)-package))=.*)$/,
};

const UV_RUN: LauncherSyntax = { ...PYPI, startsProgram: true };

const OCI: LauncherSyntax = {
  ecosystem: 'oci',
  // Nearly every flag of `docker run` takes a value, so this lists those that do not.
  takesValue:
    /^(?:-[itdPq]*[^itdPqD-]$|--(?!(?:rm|init|interactive|tty|detach|privileged|read-only|quiet|publish-all|no-healthcheck|oom-kill-disable|sig-proxy|use-api-socket|replace|rmi|remote|debug|tls|tlsverify|disable-content-trust|help|http-proxy|no-hosts|no-hostname|read-only-tmpfs|tls-verify|env-host|passwd|rootfs|unsetenv-all)$))/,
  // Each flag is judged where the container is planned.
  harmless: /^/,
};

const DENO: LauncherSyntax = { ecosystem: 'npm', takesValue: /^(?:-c|--config|--import-map|--cert)$/, prefix: 'npm:' };
const NUGET: LauncherSyntax = { ecosystem: 'nuget', takesValue: /^--(?:version|(?:add-)?source|configfile)$/ };
const CONTAINERS: LauncherProgram = { syntax: OCI, runs: ['run', 'container run'] };

export const LAUNCHERS: Readonly<Record<string, LauncherProgram>> = {
  npx: { syntax: NPM },
  pnpx: { syntax: NPM },
  bunx: { syntax: NPM },
  npm: { syntax: NPM, verbs: ['exec', 'x'] },
  pnpm: { syntax: NPM, verbs: ['dlx'] },
  yarn: { syntax: NPM, verbs: ['dlx'] },
  bun: { syntax: NPM, verbs: ['x'] },
  deno: { syntax: DENO, runs: ['run', ''] },
  uvx: { syntax: PYPI },
  uv: { syntax: PYPI, verbs: ['run', 'tool'], runs: ['tool run', 'run'], byVerb: { run: UV_RUN } },
  pipx: { syntax: PYPI, verbs: ['run'] },
  docker: CONTAINERS,
  podman: CONTAINERS,
  nerdctl: CONTAINERS,
  dnx: { syntax: NUGET },
  dotnet: { syntax: NUGET, verbs: ['dnx', 'tool'], runs: ['dnx', 'tool exec'] },
  jbang: {},
  nix: { verbs: ['run', 'shell'] },
  go: { verbs: ['run'] },
  cargo: { verbs: ['run'] },
};
