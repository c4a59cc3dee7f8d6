"""What the bundle and the plugin start, once uv has installed the wheel beside it."""

from wire_server.cli import main

main()
