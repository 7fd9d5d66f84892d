"""Claude Code's hooks, the MCP server and the skills."""
