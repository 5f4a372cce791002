"""Exact values, equality and solution sets, by sympy. Import these in a worker only."""
