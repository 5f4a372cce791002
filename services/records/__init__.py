"""Undoing a mistake: renaming or deleting a paper, a tree, a review or an upload."""
