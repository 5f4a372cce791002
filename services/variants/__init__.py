"""Variant questions (举一反三), whose answers are computed and never trusted."""
