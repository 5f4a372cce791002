"""Sessions: making, listing, changing and exporting them."""
