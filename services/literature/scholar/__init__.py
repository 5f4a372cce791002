"""Google Scholar Labs, through the user's own browser."""
