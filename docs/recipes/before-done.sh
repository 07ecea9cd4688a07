#!/bin/sh
# `before-done.sh start` when the agent begins, and `before-done.sh` before it may stop.
began="$(git rev-parse --git-path togi-agent-began)"
if [ "$1" = start ]; then
    date -u +%Y-%m-%dT%H:%M:%SZ > "$began"
    exit
fi
# With CI unset, a session that has changed nothing may stop.
CI='' togi run --report-only --with-gate test --require-committed \
    --waivers-before "$(cat "$began")" >&2 || exit 2
