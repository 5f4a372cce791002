"""The question bank: storing questions once each, and finding them."""
