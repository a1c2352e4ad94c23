/** No GitHub account can have this name, so a workflow that was not filled in fails and runs nobody's code. */
export const UNKNOWN_ACTION = '_OWNER_/plugproof@_COMMIT_';

/** The workflow of `init --ci`. `folder` is the project's place in the repository. */
export function workflow(action: string | undefined, folder: string): string {
  const reminder = '# Fill in the repository and commit of your copy of plugproof.\n        ';
  // `${{` in a folder's name would start an expression.
  const place = JSON.stringify(folder.replaceAll('${{', () => "${{ '${{' }}"));
  return `name: plugproof

on:
  pull_request:
  push:
    branches: [main, master]
    tags: ['**']
  # Weekly too: an open dependency range can break a release that has not changed.
  schedule:
    - cron: '17 6 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # If the package ships built files, build them here.
      - id: plugproof
        ${action ? '' : reminder}uses: ${action ?? UNKNOWN_ACTION}
        with:${folder && `\n          working-directory: ${place}`}
          # A private repository needs code scanning to be switched on first.
          upload-sarif: \${{ github.event.repository.private == false }}
      - if: \${{ !cancelled() && steps.plugproof.outputs.reports != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: plugproof
          path: \${{ steps.plugproof.outputs.reports }}
`;
}
