"""Past these sizes a file is refused as unreadable."""

from privacy.values import Unreadable

FILE_BYTES = 100_000_000
NESTING = 100
EXPANDED_BYTES = 200_000_000
"""What one file may unpack to, with all the archives inside it. The same holds for its extracted text."""
ARCHIVE_MEMBERS = 10_000
ARCHIVE_DEPTH = 5
CELLS = 20_000_000
RELAXED_JSON = 300_000
"""The parser of JSON with comments is slow, so a longer file is read as plain text."""


class PastLimit(Unreadable):
    """Nothing more of the file is read."""


class Budget:
    """What is left for one file. Its members share it, so that nesting multiplies nothing."""

    def __init__(self) -> None:
        self.bytes = self._characters = EXPANDED_BYTES
        self._members = ARCHIVE_MEMBERS
        self._cells = CELLS

    def unpack(self, size: int = 0, members: int = 0) -> None:
        self.bytes -= size
        self._members -= members
        if self.bytes < 0:
            raise PastLimit(f"unpacks to more than {EXPANDED_BYTES:,} bytes")
        if self._members < 0:
            raise PastLimit(f"unpacks to more than {ARCHIVE_MEMBERS:,} parts")

    def extract(self, characters: int = 0, cells: int = 0) -> None:
        self._characters -= characters
        self._cells -= cells
        if self._characters < 0:
            raise PastLimit(f"unpacks to more than {EXPANDED_BYTES:,} characters of text")
        if self._cells < 0:
            raise PastLimit(f"more than {CELLS:,} cells")
