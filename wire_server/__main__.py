from wire_server.cli import main

main()
