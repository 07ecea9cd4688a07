#!/bin/sh
# The `go` that golangci-lint finds. It answers what is already known, and passes on the rest.
# TOGI_RUN is a folder for one run of the linter, with a file for each answer.

# A version manager's `go` may look along PATH for the next one, and must not find this again.
export GOROOT="$TOGI_GOROOT" PATH="$TOGI_PATH"

case $* in
"env "*[!A-Za-z0-9_\ -]*) ;;
"env "*)
    answer="$TOGI_RUN/$*"
    if [ ! -f "$answer" ] && [ -n "$TOGI_REMEMBERED" ]; then
        "$TOGI_GO" "$@" > "$answer.$$" && mv "$answer.$$" "$answer" || exit
    fi
    if [ -f "$answer" ]; then
        while IFS= read -r line; do printf '%s\n' "$line"; done < "$answer"
        exit
    fi
    ;;
"list "*" -export=true "*)
    case $* in
    *" -test=true "*) listing="$TOGI_RUN/$$.with-tests" ;;
    *) listing="$TOGI_RUN/$$.without-tests" ;;
    esac
    shift
    "$TOGI_GO" list ${TOGI_FLAG:+"$TOGI_FLAG"} "$@" > "$listing" && exec cat "$listing"
    exit
    ;;
"list -export -f {{.Export}} $PWD/src/"*)
    # go/importer asks where each standard package was compiled to. This runs in GOROOT.
    package=${5#"$PWD/src/"}
    answer="$TOGI_REMEMBERED/$package/export"
    if [ -n "$TOGI_REMEMBERED" ] && [ -f "$answer" ] && read -r file < "$answer" && [ -f "$file" ]; then
        printf '%s\n' "$file"
        exit
    fi
    file=$(cd "$TOGI_MODULE" && "$TOGI_GO" list -export -f '{{.Export}}' "$package") || exit
    printf '%s\n' "$file"
    [ -z "$TOGI_REMEMBERED" ] || { mkdir -p "${answer%/*}" && printf '%s\n' "$file" > "$answer"; }
    exit 0
    ;;
esac
exec "$TOGI_GO" "$@"
