"""Storing and changing what a paper holds: its questions, sections and scores."""
