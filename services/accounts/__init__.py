"""Accounts, tokens and signing in."""
