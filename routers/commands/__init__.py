"""The `teachdesk` command: one module an area, each with `register(commands)`, listed in `cli.main`."""
