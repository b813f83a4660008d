"""Reading and editing files. Knows nothing of MCP or Codex."""
