"""Course plans, and which session teaches which lesson."""
