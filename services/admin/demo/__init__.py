"""The demo. Each area has a module whose `seed(ctx)` fills it in; `seeding` lists them."""
