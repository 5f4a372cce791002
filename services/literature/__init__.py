"""Literature search, filtered by journal grade."""
