"""Papers: questions of the bank in sections, in order, with scores."""
