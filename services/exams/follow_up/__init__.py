"""After an exam: the review lesson, and the parents' reports."""
