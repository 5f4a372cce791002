"""The source lines that a paper keeps, and what people fix in them."""
