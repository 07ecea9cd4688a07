pre-push:
  # A script, because lefthook skips a command when it finds no changed file to give it.
  scripts:
    togi.sh:
      runner: sh
      use_stdin: true
