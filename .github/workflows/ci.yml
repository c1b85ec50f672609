name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    # .ci/run installs Debian's servers and browser, and needs root for that.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Install Python and the Rust linters
        run: |
          apt-get update -q
          apt-get install -qy --no-install-recommends python3-dev python3-venv
          rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  lowest:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      # The last version is the default, and the first is the one under test.
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.10
            3.12
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: make test-lowest
