import { actionStep, checkOut, KEEP_REPORTS, prepareSteps, tagsOf } from './prepare.ts';
import type { Project } from './project.ts';
import { stepsText } from './steps.ts';

const onTag = (value: string) => `\${{ github.ref_type == 'tag' && ${value} || '' }}`;

/** The workflow of `init --ci`. Without `tags`, those are left to the release workflow. */
export function ciWorkflow(project: Project, action: string | undefined, tags: boolean): string {
  const since = actionStep(project, action, {
    id: 'since',
    with: { command: 'check', since: '${{ github.event.pull_request.base.sha }}', args: '--only=metadata' },
  });
  const gate = actionStep(project, action, {
    comment: 'In a private repository, switch code scanning on before you upload to it.',
    id: 'plugproof',
    with: {
      against: tags ? onTag("'published'") : undefined,
      'as-version': tags && project.versionFromTag ? onTag('github.ref_name') : undefined,
      'upload-sarif': "${{ github.event.repository.private == false && github.ref_type != 'tag' }}",
    },
  });
  return `name: plugproof

on:
  pull_request:
  push:
    branches: [main, master]${tags ? `\n    tags: ${tagsOf(project)}` : ''}
  # Weekly too: an open dependency range can break a release that has not changed.
  schedule:
    - cron: '17 6 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Fails a change that has no new version, changeset or release tool. It reads the commit, before any build.
  version:
    if: \${{ github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
${stepsText([checkOut(project), since])}
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      # For code scanning.
      actions: read
      security-events: write
    steps:
${stepsText([...prepareSteps(project), gate, KEEP_REPORTS])}`;
}
