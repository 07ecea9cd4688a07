#!/bin/sh
# The `go` that golangci-lint finds. It answers what is already known, and passes on the rest.
# TOGI_ANSWERS holds a file for each question, for the length of one run of the linter.
answer="$TOGI_ANSWERS/$*"
listing="$TOGI_ANSWERS/packages.json"
overlay="$TOGI_ANSWERS/overlay.json"
ready="$TOGI_ANSWERS/ready"

# The linter takes a while to load, so Go starts on the listing that it is expected to ask for.
if [ "$1" = --list-ahead ]; then
    shift
    mkfifo "$ready" || exec "$@"
    (
        set -f
        IFS='
'
        set -- $TOGI_EXPECTED
        TOGI_EXPECTED= "$0" "$@"
        : > "$ready"
    ) > /dev/null 2>&1 &
    "$@"
    code=$?
    [ -p "$ready" ] || wait
    exit "$code"
fi

# A version manager's `go` may look along PATH for the next one, and must not find this again.
export GOROOT="$TOGI_GOROOT" PATH="$TOGI_PATH"

case $* in
"env "*[!A-Za-z0-9_\ -]*) ;;
"env "*)
    # goimports asks again for every file.
    if [ ! -f "$answer" ]; then
        "$TOGI_GO" "$@" > "$answer.$$" && mv "$answer.$$" "$answer" || exit
    fi
    while IFS= read -r line; do printf '%s\n' "$line"; done < "$answer"
    exit
    ;;
"list "*" -export=true "*)
    printf '%s\n' "$@" > "$TOGI_ANSWERS/asked"
    if [ -p "$ready" ] && [ "$(printf '%s\n' "$@")" = "$TOGI_EXPECTED" ]; then
        cat "$ready" && rm "$ready" && [ -f "$listing" ] && exec cat "$listing"
    fi
    shift
    [ -f "$overlay" ] && set -- -overlay "$overlay" "$@"
    while :; do
        "$TOGI_GO" list "$TOGI_FLAG" "$@" > "$listing.$$" || exit
        # An error is taken from the real files: those whose copies it names, and all bare ones.
        errors=$(grep -F -e .light: -e '"Err": ' "$listing.$$") || break
        blamed=$(printf '%s\n' "$errors" | grep -o '[0-9a-f]\{40,\}\.light' | sort -u)
        blamed=$(printf '%s\n' $blamed bare.light)
        grep -qsF "$blamed" "$overlay" || break
        for copy in $blamed; do
            sed "s|^\(\".*\"\): \".*$copy\"|\1: \1|" "$overlay" > "$overlay.$$"
            mv "$overlay.$$" "$overlay"
        done
    done
    # The linter would hash other platforms' files of every dependency, and never read them.
    sed -e '/^		"Main": true/,/^}/b' -e '/^	"Ignored.*\[$/,/^	]/{' -e '/^		/d' -e '}' \
        "$listing.$$" > "$listing.$$.less" && cat "$listing.$$.less" &&
        exec mv "$listing.$$.less" "$listing"
    exit
    ;;
"list -export -f {{.Export}} $PWD/src/"*)
    # go/importer asks for each standard package that revive or gocritic meets.
    package=${5#"$PWD/src/"}
    file=$(grep -F -m1 -A2 "\"ImportPath\": \"$package\"," "$listing")
    file=${file#*\"Export\": \"} && file=${file%\",}
    [ -f "$file" ] && printf '%s\n' "$file" && exit
    cd "$TOGI_MODULE" && exec "$TOGI_GO" list -export -f '{{.Export}}' "$package"
    exit
    ;;
esac
exec "$TOGI_GO" "$@"
