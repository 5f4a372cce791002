"""Turning the pinned source files and our tables into the corpus file."""
