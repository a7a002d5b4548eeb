name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  test:
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  github:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write # the release
      id-token: write # provenance
      attestations: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HOMEBREW_TAP_TOKEN: ${{ secrets.HOMEBREW_TAP_TOKEN }}
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: dist/checksums.txt
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            dist/*.json
            dist/*/mirror-mcp
            dist/*/mirror-mcp.exe

  npm:
    needs: github
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write # trusted publishing
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24 # its npm is past 11.5.1, which trusted publishing needs
          package-manager-cache: false
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: node npm/publish.mjs dist

  # The registry looks for mcpName in the published npm package, so this goes last.
  registry:
    needs: npm
    if: ${{ !contains(github.ref_name, '-') }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write # signing in to the registry
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Get mcp-publisher
        run: |
          gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz
          tar -xzf mcp-publisher_linux_amd64.tar.gz mcp-publisher
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish server.json
        run: |
          sed -i "s/\"0\.0\.0\"/\"${GITHUB_REF_NAME#v}\"/" server.json
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
