name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: go test ./...

  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /home/runner/.local/bin/micromamba
      - name: Allow user namespaces, and install the sandbox
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          sudo apt-get update && sudo apt-get install -y bubblewrap
      - uses: actions/checkout@v5
        with:
          repository: modelcontextprotocol/modelcontextprotocol
          ref: b0f60ba5409db7a6582440a7b473cc0398890f15
          sparse-checkout: schema
          path: schemas/mcp
      - uses: actions/checkout@v5
        with:
          repository: oasis-tcs/sarif-spec
          ref: e0583813964ec43cea53b6b531b402866095ed1f
          sparse-checkout: sarif-2.1/schema
          path: schemas/sarif
      - name: Move the schemas out of the linters' way
        run: |
          for folder in schemas/mcp/schema/2*; do cp "$folder/schema.json" "$RUNNER_TEMP/${folder##*/}.json"; done
          cp schemas/sarif/sarif-2.1/schema/sarif-schema-2.1.0.json "$RUNNER_TEMP"
          rm -rf schemas
      - run: .ci/run
        env:
          MCP_SCHEMAS: ${{ runner.temp }}
          SARIF_SCHEMA: ${{ runner.temp }}/sarif-schema-2.1.0.json
