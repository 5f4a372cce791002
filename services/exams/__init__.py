"""Exams: their marks, what those say, and what each pupil does next."""
