"""How much input is taken. docs/input.md states each limit."""

from fairautoml.base.errors import FairAutoMLError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_CLASSES = 50
MAX_GROUPS = 50
MAX_UNPACKED_BYTES = 4 << 30
MAX_WORKBOOK_BYTES = 1 << 30
MAX_MODEL_BYTES = 256 << 20

# The report gets mailed, so no figure in it describes fewer people than this.
MIN_SHOWN = 5


def check_limit(source: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise FairAutoMLError(
            f"{source} is over the limit of {limit:,} {unit}. Use a smaller part of it."
        )


def check_shape(source: str, rows: int, columns: int) -> None:
    check_limit(source, columns, MAX_COLUMNS, "columns")
    check_limit(source, rows, MAX_ROWS, "rows")
    check_limit(source, rows * columns, MAX_CELLS, "cells")
