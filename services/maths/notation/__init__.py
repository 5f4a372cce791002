"""Formulas as people write them: from text to a tree, and back. Nothing here computes."""
