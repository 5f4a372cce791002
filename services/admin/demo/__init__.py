"""The demo. Each module defines `ORDER` and `seed(ctx)`, and fills in its own area."""
