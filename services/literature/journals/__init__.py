"""Journal lists, and telling which listed journal a venue is."""
