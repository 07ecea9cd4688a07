name: togi
on:
  pull_request:
  push:
    branches: [main]
jobs:
  togi:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Install togi
        env:
          TOGI_URL: ${{ vars.TOGI_URL }}
        run: pipx install "git+$TOGI_URL"
      - name: Judge
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --unshallow origin "$(git rev-parse HEAD)"
          fi
          git fetch --quiet origin "$BASE"
          togi run --report-only --base "$BASE" --format github
