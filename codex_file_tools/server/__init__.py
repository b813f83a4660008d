"""The MCP server: wiring, argument repair and description sets."""
