from fairautoml.cli.app import main

main()
