"""Splitting the text of a paper into sections and questions."""
