"""New questions with computed answers, from a template or by swapping numbers."""
