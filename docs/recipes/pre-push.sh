togi-pre-push "$@" || exit
