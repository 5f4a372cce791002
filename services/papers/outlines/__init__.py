"""Making a paper from an outline: which questions fill its rows."""
