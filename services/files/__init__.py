"""Uploads, pictures and exports."""
