"""Students and classes, who belongs where, and rosters."""
