from scancore.cli.main import main

main()
