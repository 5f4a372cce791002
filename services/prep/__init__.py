"""Before and after a lesson: packs, reviews, profiles and the mistake book."""
