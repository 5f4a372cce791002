"""PDF, set by Typst. Users' text reaches it only inside string literals and as escapes."""
