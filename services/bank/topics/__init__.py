"""The knowledge trees: reading one from a file, storing it, and finding topics in it."""
