"""Past these sizes a file is refused as unreadable."""

FILE_BYTES = 100_000_000
NESTING = 100
EXPANDED_BYTES = 200_000_000
"""What an office file's archive, or a PDF's text, may unpack to."""
ARCHIVE_MEMBERS = 10_000
CELLS = 20_000_000
