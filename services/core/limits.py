"""The stated limits. Input past one is refused with TOO_LARGE."""

MB = 1024 * 1024

FILE_BYTES = 50 * MB
UNZIPPED_BYTES = 300 * MB
JSON_BYTES = 10 * MB
PDF_PAGES = 300
PIXELS = 50_000_000
ITEMS = 2000
