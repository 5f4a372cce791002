"""Scans and photos. `page` and what it calls need the extra `scan`, so it is imported in a worker only."""
