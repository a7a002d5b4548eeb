version: "2"
run:
  build-tags: [e2e, hosts, model]
linters:
  enable: [bodyclose, errorlint, misspell, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # MCP deprecates sampling, but it is what reaches the caller's own model.
      - linters: [staticcheck]
        text: "SA1019.*[Ss]ampling"
formatters:
  enable: [gofmt]
