import { actionStep, KEEP_REPORTS, prepareSteps, SETUP_UV, setUpNode, tagsOf } from './prepare.ts';
import type { Project } from './project.ts';
import { type Step, stepsText } from './steps.ts';

export const KEY_SECRET = 'PLUGPROOF_SIGNING_KEY';

/** An absent secret is an empty input, with which the action would sign nothing and say nothing. */
const REQUIRE_KEY: Step = {
  name: 'Require the signing key',
  env: { HAS_KEY: `\${{ secrets.${KEY_SECRET} != '' }}` },
  run: `if [[ $HAS_KEY != true ]]; then
  echo "::error::Add the secret ${KEY_SECRET}, with a private key from plugproof keygen."
  exit 1
fi`,
};

const PUBLISH_NPM: Step = {
  comment: 'Without the secret, this relies on trusted publishing.',
  name: 'Publish the tested tarballs',
  env: { NPM_TOKEN: '${{ secrets.NPM_TOKEN }}' },
  run: `for tarball in ./packages/*.tgz; do
  tar -xzOf "$tarball" package/package.json >manifest.json
  release=$(node -p 'p = require("./manifest.json"); p.name + "@" + p.version')
  registry=$(node -p 'require("./manifest.json").publishConfig?.registry ?? ""')
  registry=\${registry:-$(npm config get registry)}
  address=\${registry#*:}
  if [[ $NPM_TOKEN ]]; then npm config set "\${address%/}/:_authToken" "$NPM_TOKEN"; fi
  if npm view "$release" version --registry "$registry" 2>/dev/null | grep -q .; then
    echo "$release is published already"
  elif [[ \${release##*@} == *-* ]]; then
    npm publish "$tarball" --tag next
  else
    npm publish "$tarball"
  fi
done`,
};

const PUBLISH_PYTHON: Step = {
  comment: 'Without the secret, this relies on trusted publishing.',
  name: 'Publish the tested wheels',
  env: { PYPI_TOKEN: '${{ secrets.PYPI_TOKEN }}' },
  run: `if [[ $PYPI_TOKEN ]]; then export UV_PUBLISH_TOKEN=$PYPI_TOKEN; fi
for wheel in ./packages/*.whl; do
  IFS=- read -r name version _ <<<"\${wheel##*/}"
  if uv pip compile --no-deps --no-build --quiet - <<<"$name==$version" &>/dev/null; then
    echo "$name $version is published already"
  else
    uv publish "$wheel"
  fi
done`,
};

const attach = (files: string): Step => ({
  name: 'Attach the evidence to the GitHub release',
  env: { GH_TOKEN: '${{ github.token }}', GH_REPO: '${{ github.repository }}', TAG: '${{ github.ref_name }}' },
  run: `gh release view "$TAG" &>/dev/null || gh release create "$TAG" --verify-tag --generate-notes
gh release upload "$TAG" --clobber ${files}`,
});

/** The workflow of `init --release`. The job that may publish runs none of the project's code. */
export function releaseWorkflow(project: Project, action: string | undefined): string {
  const { npm, python } = project.publishes;
  const packs = npm || python;
  const gate = actionStep(project, action, {
    id: 'plugproof',
    with: {
      against: 'published',
      'as-version': project.versionFromTag ? '${{ github.ref_name }}' : undefined,
      pack: packs ? 'true' : undefined,
      'signing-key': `\${{ secrets.${KEY_SECRET} }}`,
    },
  });
  const publish = [
    { uses: 'actions/download-artifact@v8', with: { name: 'plugproof' } },
    ...(npm ? [setUpNode(), PUBLISH_NPM] : []),
    ...(python ? [SETUP_UV, PUBLISH_PYTHON] : []),
    attach(`evidence.sigstore.json${packs ? ' packages/*' : ''}`),
  ];
  return `name: plugproof release

on:
  push:
    tags: ${tagsOf(project)}

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
${stepsText([REQUIRE_KEY, ...prepareSteps(project), gate, KEEP_REPORTS])}
  # Only this job may publish, and it runs none of the project's code.
  publish:
    needs: gate
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write${packs ? '\n      id-token: write' : ''}
    steps:
${stepsText(publish)}`;
}
