"""The doors to the operations: REST, MCP, pages and commands."""
