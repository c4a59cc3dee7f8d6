"""`wire eval`: measuring a server from outside, through a real MCP client."""
