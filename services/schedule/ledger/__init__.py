"""Lesson hours: what was bought, what each seat was charged, and what is left."""
