"""Lectures: Markdown fragments on the nodes of a knowledge tree."""
