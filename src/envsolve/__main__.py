from envsolve.cli.app import main

main()
