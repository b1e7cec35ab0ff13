version: "2"
run:
  build-tags: [lab, e2e]
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
