"""The school file, which carries a calendar between systems."""
