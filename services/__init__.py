"""The rules, one package per area."""
