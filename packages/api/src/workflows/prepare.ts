import type { Project } from './project.ts';
import { inFolder, literal, type Step, UNKNOWN_ACTION } from './steps.ts';

export const SETUP_UV: Step = { uses: 'astral-sh/setup-uv@v7', with: { 'enable-cache': 'false' } };

/** No cache is restored, since what a job builds may be released. */
export const setUpNode = (file?: string): Step => ({
  uses: 'actions/setup-node@v6',
  with: {
    ...(file ? { 'node-version-file': literal(file) } : { 'node-version': '24' }),
    'package-manager-cache': 'false',
  },
});

/** With the whole history, for `--since` and for tags. */
export const checkOut = ({ submodules }: Pick<Project, 'submodules'>): Step => ({
  uses: 'actions/checkout@v6',
  with: { 'persist-credentials': 'false', 'fetch-depth': '0', submodules: submodules ? 'true' : undefined },
});

/** The steps from an empty runner to a built project. */
export const prepareSteps = ({ node, nodeVersionFile, python, submodules }: Project): Step[] => [
  checkOut({ submodules }),
  setUpNode(nodeVersionFile),
  ...(node.some(({ needsBun }) => needsBun) ? [{ uses: 'oven-sh/setup-bun@v2' }] : []),
  ...(python.length > 0 ? [SETUP_UV] : []),
  ...node.flatMap(({ steps }) => steps),
  // Either command fetches a Python that suits the project. The wheel is built by the gate, in its sandbox.
  ...python.map(({ folder, locked }) => ({
    'working-directory': inFolder(folder),
    run: locked ? 'uv sync --frozen' : 'uv venv',
  })),
];

/** A step that runs plugproof's action. */
export const actionStep = (
  { folder }: Project,
  action: string | undefined,
  { comment, with: inputs, ...keys }: Step,
): Step => ({
  comment:
    [comment, !action && 'Fill in the repository and commit of your copy of plugproof.'].filter(Boolean).join('\n') ||
    undefined,
  ...keys,
  uses: action ?? UNKNOWN_ACTION,
  with: { 'working-directory': inFolder(folder), ...inputs },
});

export const KEEP_REPORTS: Step = {
  if: "${{ !cancelled() && steps.plugproof.outputs.reports != '' }}",
  uses: 'actions/upload-artifact@v7',
  with: { name: 'plugproof', path: '${{ steps.plugproof.outputs.reports }}' },
};

/** Where the tag gives the version, it has to be one. */
export const tagsOf = ({ versionFromTag }: Project): string => (versionFromTag ? "['v[0-9]*', '[0-9]*']" : "['**']");
