"""Find the header among the first rows of a sheet or text file, and the rows that are nobody's."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quoted
from fairautoml.data.cells import NUMERIC_BLANKS
from fairautoml.data.table import Table

HEAD_ROWS = 200
_NUMBER = re.compile(r"\W*\d[\d\W]*")
_TOTAL = r"(?i)\s*(?:(?:grand|sub)[ -]?)?(?:totals?|sum|average|mean|summe|gesamt)\s*(?::.*|\(.*)?"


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


def check_is_header(
    header: Sequence[object], below: Sequence[Sequence[object]], source: str
) -> None:
    """A row whose cells are mostly numbers, or values of their own columns, is a person's."""
    names = [str(cell).strip() for cell in header]
    rows = [[str(cell).strip() for cell in row] for row in below if list(row) != list(header)]
    numbers = [name for name in names if _NUMBER.fullmatch(name)]
    whole = [float(name) for name in numbers if re.fullmatch(r"\d+(\.0)?", name)]
    if len(numbers) == len(whole) > 1 and all(0 < b - a <= 10 for a, b in pairwise(whole)):
        return  # years or positions, as names
    values = [set(column) for column in zip_longest(*rows)] or [set()] * len(names)
    as_data = sum(
        bool(name) and (name in numbers or name in own)
        for name, own in zip(names, values, strict=False)
    )
    if as_data > filled(names) / 2:
        raise FairAutoMLError(
            f"{source} seems to have no header: its first row, {quoted(names, 4)}, reads like the "
            "others. Add a first line that names the columns."
        )


def without_summary_rows(table: Table, is_first: bool) -> Table:
    """Skip totals, footnotes and a row of units, which would be scored as people."""
    frame = table.frame
    is_labelled = np.any(
        [
            frame.iloc[:, n].astype("string").str.fullmatch(_TOTAL).fillna(False)
            for n in range(min(2, frame.shape[1]))
        ],
        axis=0,
    )
    kinds = {
        int(n): "totals"
        for n in np.flatnonzero(is_labelled)
        if _is_total(frame, int(n), is_labelled)
    }
    start = max(len(frame) - 3, 1)
    for place, cells in enumerate(frame.iloc[start:].to_numpy(dtype=object), start):
        first, *others = _texts(cells)
        if len(others) > 1 and not any(others) and not _NUMBER.fullmatch(first):
            kinds.setdefault(place, "notes")
    if is_first and _starts_with_units(frame):
        kinds[0] = "units"
    for place, kind in sorted(kinds.items()):
        table.notes.append(
            f"Skipped {table.notation.row_word} {frame.index[place]}, a row of {kind}."
        )
    return replace(table, frame=frame.drop(index=frame.index[list(kinds)])) if kinds else table


def _texts(cells: Iterable[object]) -> list[str]:
    return [str(cell).strip() for cell in cells]


def _is_total(frame: pd.DataFrame, place: int, is_labelled: Array) -> bool:
    """A firm may be called Total too. But a person's row has words wherever the others' do."""
    if is_labelled.sum() > max(3, len(frame) / 20):
        return False
    cells = _texts(frame.iloc[place])
    words = [cell for cell in cells if cell and not _NUMBER.fullmatch(cell)]
    return len(words) == 1 and ("" in cells or place >= len(frame) - 3)


def _starts_with_units(frame: pd.DataFrame) -> bool:
    if len(frame) < 4 or any(map(_NUMBER.fullmatch, first := _texts(frame.iloc[0]))):
        return False
    below = [_texts(cells) for _, cells in frame.iloc[1:HEAD_ROWS].items()]
    pairs = [
        (cell, own)
        for cell, own in zip(first, below, strict=True)
        if cell.casefold() not in NUMERIC_BLANKS
    ]
    over_numbers = sum(
        sum(map(bool, map(_NUMBER.fullmatch, own))) > 0.8 * filled(own) for _, own in pairs
    )
    is_bracketed = bool(pairs) and all(cell[0] in "([" for cell, _ in pairs)
    is_dashed = not pairs and set(first) <= {"", "-", "–", "—"}
    return (over_numbers > 1 or is_bracketed or is_dashed) and not any(
        cell in own for cell, own in pairs
    )
