"""Word files, with native equations that a teacher can edit."""
