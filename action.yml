name: plugproof
description: Gate MCP servers and agent plugins in a verified sandbox, with a job summary, annotations and SARIF
branding:
  icon: shield
  color: green

inputs:
  command:
    description: gate, check, diff or report
    default: gate
  targets:
    description: The command's arguments, one a line. For gate and check the default is the working folder
    default: ""
  args:
    description: More flags and their values, one word a line, such as --arg=/tmp. No shell reads them
    default: ""
  working-directory:
    description: The folder to run in
    default: .
  against:
    description: published, a git ref, a report, an evidence file or a target to compare with
    default: ""
  since:
    description: A git ref. Content that changed since then needs a new version
    default: ""
  as-version:
    description: The version that this release is going to get
    default: ""
  pack:
    description: true keeps the tested tarballs and wheels, if the gate passes
    default: "false"
  fail-on:
    description: error or warning
    default: ""
  shard:
    description: I/N, to take the I-th of N shares of the targets
    default: ""
  signing-key:
    description: A private key from plugproof keygen, as a secret. With it, gate writes signed evidence
    default: ""
  upload-sarif:
    description: "true sends the findings to code scanning, which needs the permissions security-events: write and actions: read"
    default: "false"

outputs:
  verdict:
    description: pass, fail, refused or incomplete; empty if no report was made
    value: ${{ steps.run.outputs.verdict }}
  reports:
    description: The folder with report.json, report.sarif, report.md, report.html, report.xml and report.txt
    value: ${{ steps.run.outputs.reports }}
  json:
    description: The JSON report
    value: ${{ steps.run.outputs.json }}
  sarif:
    description: The SARIF report
    value: ${{ steps.run.outputs.sarif }}
  evidence:
    description: The signed evidence, if a key was given
    value: ${{ steps.run.outputs.evidence }}
  packages:
    description: The folder of tested tarballs and wheels, with pack
    value: ${{ steps.run.outputs.packages }}

runs:
  using: composite
  steps:
    - name: Build plugproof
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && { test -f apps/cli/dist/plugproof.cjs || npm run setup; }

    - name: Prepare the sandbox
      if: ${{ inputs.command == 'gate' || inputs.command == 'diff' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/sandbox.sh"

    - name: Run plugproof
      id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_AS_VERSION: ${{ inputs.as-version }}
        INPUT_PACK: ${{ inputs.pack }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}

    - name: Upload SARIF
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
