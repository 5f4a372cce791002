"""Splitting the text of a paper into sections and questions."""

from services.importing.splitting.paper import split_paper

__all__ = ["split_paper"]
