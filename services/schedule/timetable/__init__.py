"""Sessions: making, listing, changing and exporting them, and their roll call."""
