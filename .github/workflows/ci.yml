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
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
