# Stricter than any project's own, so that merged code still yields findings.
# It has no linter that would turn one of togi's shortcuts off.
version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - err113
    - errorlint
    - forcetypeassert
    - gocritic
    - gosec
    - lll
    - mnd
    - nilerr
    - nlreturn
    - noctx
    - paralleltest
    - perfsprint
    - revive
    - testifylint
    - thelper
    - wrapcheck
  settings:
    gocritic:
      enabled-tags: [diagnostic, performance, style]
    staticcheck:
      checks: [all]
formatters:
  enable: [gofumpt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false
