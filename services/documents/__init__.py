"""Reading documents into rich text: Markdown with LaTeX formulas and pictures."""
