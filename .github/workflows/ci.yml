name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow user namespaces on this throw-away runner
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The container tests start engines of their own, which takes root.
      - run: sudo env "PATH=$PATH" CI=true bash .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: The sandbox contract on Seatbelt, and check
        run: npm test -- sandbox-launch/test/contract api/test/check packages/core packages/policy
      - run: npm start -- gate examples/notes --sandbox seatbelt

  windows:
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm test -- api/test/check packages/core packages/policy
        shell: bash
      - run: npm start -- check examples/notes
        shell: bash
