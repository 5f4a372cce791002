"""A paper as a file, in each format, edition and version."""
