"""The classical books: a SQLite file of their own, written once and then only read."""
