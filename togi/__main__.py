from togi.cli.main import main

main()
