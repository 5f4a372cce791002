"""Figures and stems as pictures, by matplotlib."""
