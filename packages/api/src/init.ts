import { lstatSync, mkdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { globMatcher, PlugproofError, reasonOf, writeAtomic } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { type Context, pathWithin } from '@plugproof/engine/internal';
import { type CommonOptions, withContext } from './context.ts';
import { rootOf } from './repository-places.ts';
import { CONFIG_FILE, loadConfig } from './settings/config.ts';
import { ciWorkflow } from './workflows/ci.ts';
import { type Project, readProject } from './workflows/project.ts';
import { KEY_SECRET, releaseWorkflow } from './workflows/release.ts';
import { UNKNOWN_ACTION } from './workflows/steps.ts';

export interface InitOptions {
  /** Also write a GitHub workflow. */
  readonly ci?: boolean;
  /** Also write one that signs and publishes what it tested, for each tag. It makes `ci` the default. */
  readonly release?: boolean;
  /** Where the workflow finds plugproof's action: `OWNER/REPO@REF`, or `./PATH` in the repository. */
  readonly action?: string;
}

export interface InitResult {
  /** Relative to the working folder. A file that was already there is `kept` as it was. */
  readonly files: readonly { readonly file: string; readonly outcome: 'written' | 'kept' }[];
  /** What is left for the user to fill in. */
  readonly todo: readonly string[];
}

const CONFIG = { formatVersion: 1, failOn: 'error', ignore: [], rules: {}, waivers: [] };

/** Sets a project up. It never overwrites a file. */
export const init = (options: InitOptions & CommonOptions = {}): Promise<InitResult> =>
  withContext('init', options, async (context) => {
    const { release = false, ci = release, action } = options;
    if (action !== undefined && !ci && !release) throw usage('--action needs --ci or --release');
    if (action !== undefined && !/^([\w.-]+(\/[\w.-]+)+@[\w./+-]+|\.\/[\w./-]*)$/.test(action)) {
      throw usage(`--action needs OWNER/REPO@REF or ./PATH, not "${action}"`);
    }
    const writeConfig = (ignore: string[]) =>
      create(join(context.cwd, CONFIG_FILE), `${JSON.stringify({ ...CONFIG, ignore }, null, 2)}\n`, context);
    if (!ci && !release) return { files: [writeConfig([])], todo: [] };

    // GitHub reads workflows only at the repository's root.
    const root = rootOf(context.cwd) ?? context.cwd;
    // A copy of plugproof in the repository has examples that are meant to fail.
    const copy = action?.startsWith('./') ? pathWithin(context.cwd, join(root, action)) : undefined;
    const ignore = copy ? [`./${copy}`] : [];
    const ignored = await ignoredAlready(context);
    const project = await readProject(root, globMatcher([...ignored, ...ignore]), context);
    const config = writeConfig(ignore);
    const write = (name: string, text: string) => create(join(root, '.github/workflows', name), text, context);
    const workflows = [
      ...(ci ? [write('plugproof.yml', ciWorkflow(project, action, !release))] : []),
      ...(release ? [write('plugproof-release.yml', releaseWorkflow(project, action))] : []),
    ];
    const needsIgnore = copy && config.outcome === 'kept' && !globMatcher(ignored)(copy);
    const todo = [
      ...workflows.flatMap((workflow) => actionTodo(workflow, action)),
      ...(needsIgnore
        ? [`In ${config.file}, add "./${copy}" to "ignore", or plugproof's own examples are gated.`]
        : []),
      ...(project.isEmpty
        ? [`No plugin or server package was found. Name your server under "servers" in ${config.file}.`]
        : []),
      ...(release && workflows.at(-1)?.outcome === 'written' ? releaseTodo(project) : []),
    ];
    return { files: [config, ...workflows], todo };
  });

/** A configuration that cannot be read is for the first `check` to report. */
const ignoredAlready = (context: Context): Promise<readonly string[]> =>
  loadConfig({}, context).then(
    ({ value }) => value.ignore ?? [],
    () => [],
  );

function actionTodo({ file, outcome }: InitResult['files'][number], action: string | undefined): string[] {
  if (outcome === 'kept')
    return action ? [`--action was not applied: set it in ${file}, or delete that file and run this again.`] : [];
  return action
    ? []
    : [`In ${file}, replace ${UNKNOWN_ACTION} with the repository and commit of your copy of plugproof.`];
}

function releaseTodo({ publishes, libraries, hasReleaseTool }: Project): string[] {
  const publisher = (registry: string, secret: string) =>
    `Make plugproof-release.yml a trusted publisher at ${registry}, or add the secret ${secret}.`;
  return [
    `Run \`plugproof keygen --out PATH\` outside the repository, and add PATH.key as the secret ${KEY_SECRET}.`,
    ...(publishes.npm ? [publisher('npm', 'NPM_TOKEN')] : []),
    ...(publishes.python ? [publisher('PyPI', 'PYPI_TOKEN')] : []),
    ...(libraries.length > 0
      ? [`The workflow publishes servers only. Before you tag, publish what they need: ${libraries.join(', ')}.`]
      : []),
    ...(hasReleaseTool
      ? [
          'Your release tool must leave publishing to this workflow, and a tag pushed with GITHUB_TOKEN does not start it.',
        ]
      : []),
  ];
}

const slashed = (path: string): string => path.replaceAll(sep, '/');

function create(path: string, text: string, { cwd, audit }: Context): InitResult['files'][number] {
  const file = slashed(relative(cwd, path));
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return { file, outcome: 'kept' };
    mkdirSync(dirname(path), { recursive: true });
    writeAtomic(path, text, { label: file });
  } catch (cause) {
    const error =
      cause instanceof PlugproofError
        ? cause
        : new PlugproofError('not-written', `${file}: ${reasonOf(cause)}`, { cause });
    audit.record('write', { file, outcome: 'failed', reason: error.message });
    throw error;
  }
  audit.record('write', { file, outcome: 'ok' });
  return { file, outcome: 'written' };
}
