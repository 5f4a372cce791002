"""A parent moves a lesson: finding a seat, asking for it, and the review."""
