from owlembed.cli.main import main

main()
