name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - name: Install system packages, and allow bubblewrap user namespaces
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap iproute2 sqlite3 wine wine64
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: sh .ci/run

  # .ci/run needs Linux for code-server, so the other systems run the tests that apply to them.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        node: [20, latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: npm test
