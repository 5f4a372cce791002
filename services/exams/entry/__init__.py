"""Getting marks in, from a file or by hand."""
