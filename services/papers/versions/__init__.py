"""A and B versions: other orders of questions and options, with keys that follow."""
