#!/bin/sh
# The `go` that golangci-lint finds. It answers what is already known, and passes on the rest.
# TOGI_ANSWERS holds a file for each question, for the length of one run of the linter.
answer="$TOGI_ANSWERS/$*"
listing="$TOGI_ANSWERS/packages.json"
overlay="$TOGI_ANSWERS/overlay.json"
# A version manager's `go` may look along PATH for the next one, and must not find this again.
export GOROOT="$TOGI_GOROOT" PATH="$TOGI_PATH"

case $* in
"env "*[!A-Za-z0-9_\ -]*) ;;
"env "*)
    # goimports asks again for every file.
    if [ ! -f "$answer" ]; then
        "$TOGI_GO" "$@" > "$answer.$$" && mv "$answer.$$" "$answer" || exit
    fi
    exec cat "$answer"
    ;;
"list "*" -export=true "*)
    shift
    set -- "$TOGI_FLAG" "$@"
    # With lighter copies of the linted files first. Any error is then taken from the real ones.
    if ! [ -f "$overlay" ] || ! "$TOGI_GO" list -overlay "$overlay" "$@" > "$listing.$$" 2> /dev/null ||
        grep -q '^	"Error":' "$listing.$$"; then
        "$TOGI_GO" list "$@" > "$listing.$$" || exit
    fi
    mv "$listing.$$" "$listing"
    exec cat "$listing"
    ;;
"list -export -f {{.Export}} $PWD/src/"*)
    # go/importer asks for each standard package that revive or gocritic meets.
    package=${5#"$PWD/src/"}
    file=$(grep -F -m1 -A12 "\"ImportPath\": \"$package\"," "$listing" |
        sed -n '/^}/q; s/^	"Export": "\(.*\)",$/\1/p')
    [ -f "$file" ] && printf '%s\n' "$file" && exit
    cd "$TOGI_MODULE" && exec "$TOGI_GO" list -export -f '{{.Export}}' "$package"
    exit
    ;;
esac
exec "$TOGI_GO" "$@"
