from playout.cli.app import main

main()
