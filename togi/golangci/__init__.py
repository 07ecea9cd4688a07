"""golangci-lint's configuration, and the comments that silence linters."""
