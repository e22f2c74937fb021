"""Find the header among the first rows of a sheet or text file."""

import re
from collections import Counter
from collections.abc import Sequence

HEAD_ROWS = 200
_NUMBER = re.compile(r"\W*\d[\d\W]*")


def filled(row: Sequence[object]) -> int:
    return sum(1 for cell in row if str(cell).strip())


def header_position(rows: Sequence[Sequence[object]]) -> int:
    """The first row that names most of the columns in use. Rows above it are titles."""
    counts = [filled(row) for row in rows]
    usual = Counter(count for count in counts if count > 1).most_common(1)
    width = usual[0][0] if usual else 1
    for position, (row, count) in enumerate(zip(rows, counts, strict=True)):
        # pandas leaves the name of its index column empty.
        names_index = count > 0 and count + 1 == len(row) == width and not str(row[0]).strip()
        if count >= width or names_index:
            return position
        if count >= max(3, width / 2) and not _has_header_below(rows[position + 1 :], width):
            return position
    return 0


def _has_header_below(rows: Sequence[Sequence[object]], width: int) -> bool:
    """Whether a full row of words follows, above rows that hold numbers."""
    full = [row for row in rows if filled(row) >= width][:2]
    return [any(_NUMBER.fullmatch(str(cell)) for cell in row) for row in full] == [False, True]
