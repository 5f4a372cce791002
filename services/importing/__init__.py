"""Turning papers into bank questions."""
