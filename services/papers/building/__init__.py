"""Building a paper by hand, on the pages."""
