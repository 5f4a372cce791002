"""Polite HTTP to outside sites: paced across workers, bounded in time and size."""
