"""Decide what a training column holds, or why it is no feature."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.names import counted, quote
from fairautoml.data.cells import read_levels
from fairautoml.data.dates import holds_dates, read_dates
from fairautoml.data.features import (
    CategoryFeature,
    DateFeature,
    Feature,
    NumberFeature,
    days_since_1970,
)
from fairautoml.data.numbers import Numbers, read_numbers
from fairautoml.data.sampling import Sampling
from fairautoml.data.table import Column

FEW_VALUES = 20  # up to this many distinct values make classes or groups
_MAX_LEVELS = 1000
_MIN_LEVEL_ROWS = 3
_MIN_ROWS_FOR_ID = 30  # in a smaller table, all values may differ by chance
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|ssn|number|no|nr)\.?$|^(index|key)$|^unnamed: |^id[\W_])|[a-z](Id|ID)$"
)


@dataclass(frozen=True)
class Typed:
    feature: Feature | None
    description: str  # how the column was read, or why it was left out
    notes: list[str] = field(default_factory=list)


def type_column(column: Column, categorical: bool, sampling: Sampling) -> Typed:
    if categorical:
        return _category(column, sampling, exact=True)
    numbers = read_numbers(column)
    if holds_numbers(numbers):
        return _number(column, numbers, sampling)
    return (holds_dates(column) and _date(column)) or _category(column, sampling, exact=False)


def holds_numbers(numbers: Numbers) -> bool:
    """All numbers and blanks, or a measurement with a few stray words: not 0, 1, 2, 3+."""
    strays, readable = numbers.is_unreadable.sum(), numbers.written[~np.isnan(numbers.written)]
    if not strays:
        return len(readable) > 0
    return bool(strays <= 0.1 * len(readable)) and len(np.unique(readable)) > FEW_VALUES


def as_values(column: Column) -> pd.Series:
    """The column's numbers if it holds numbers, even as text; otherwise its cells."""
    numbers = read_numbers(column)
    is_numeric = holds_numbers(numbers) and not isinstance(column.cells.dtype, pd.CategoricalDtype)
    return pd.Series(numbers.values()) if is_numeric else column.cells


def _number(column: Column, numbers: Numbers, sampling: Sampling) -> Typed:
    values = numbers.values()
    present = values[~np.isnan(values)]
    ordered = np.sort(present[np.isfinite(present)])
    has_blanks = len(present) < len(values)
    if present.min() == present.max() and not has_blanks:
        return Typed(None, "it has one value only")
    by_person = values[sampling.first_rows(len(values))]
    if _is_row_number(column.name, np.sort(by_person[np.isfinite(by_person)])):
        return Typed(None, "it is a row id")
    centre, spread = _centre_and_spread(ordered)
    is_all_percent = numbers.is_percent.sum() == len(present) and len(ordered) > 0
    feature = NumberFeature(
        column.name,
        centre,
        spread,
        has_blanks,
        has_stray_text=bool(numbers.is_unreadable.any()),
        decimal_mark=numbers.decimal_mark,
        percent_unit=numbers.percent_unit(),
        largest_percent=float(np.abs(ordered).max()) if is_all_percent else None,
    )
    description = _with_blanks("number", len(values) - len(present))
    return Typed(feature, description, stray_notes(column, numbers.is_unreadable))


def _centre_and_spread(ordered: Array) -> tuple[float, float]:
    """The median, and the typical distance from it among the values that differ from it."""
    if not len(ordered):
        return 0.0, 1.0
    centre = ordered[len(ordered) // 2]
    half_distances = np.abs(ordered[ordered != centre] / 2 - centre / 2)  # halved: no overflow
    spread = np.quantile(half_distances, 0.75, method="lower") if len(half_distances) else 0
    return float(centre), float(spread) or 1.0


def _is_row_number(name: str, ordered: Array) -> bool:
    rows = len(ordered)
    if rows < _MIN_ROWS_FOR_ID or (ordered % 1).any():
        return False
    values = 1 + np.count_nonzero(np.diff(ordered))
    if _ID_NAME.search(name):
        return bool(values > 0.9 * rows)
    # Whole numbers this dense would repeat if they were measurements.
    return bool(values == rows and ordered[-1] < ordered[0] + rows * min(rows / 20, 20))


def _date(column: Column) -> Typed | None:
    moments, is_unreadable = read_dates(column)
    days = days_since_1970(moments)
    present = days[~np.isnan(days)]
    if not len(present):
        return None
    if len(present) == len(days) and present.min() == present.max():
        return Typed(None, "it has one value only")
    feature = DateFeature(
        column.name,
        centre=float(np.floor(np.median(present))),
        has_blanks=len(present) < len(days),
        has_stray_text=bool(is_unreadable.any()),
        day_first=column.notation.day_first.get(column.name),
    )
    description = _with_blanks("date", len(days) - len(present))
    return Typed(feature, description, stray_notes(column, is_unreadable))


def _category(column: Column, sampling: Sampling, exact: bool) -> Typed:
    levels = read_levels(column, exact)
    names, filled = levels.names, int(levels.counts.sum())
    blanks = len(levels.codes) - filled
    if not names:
        return Typed(None, "it is empty")
    if len(names) == 1 and not blanks:
        return Typed(None, "it has one value only")
    if not exact and len(names) > FEW_VALUES:
        words = np.mean([len(name.split()) for name in names[:1000]])
        people = sampling.headcounts(
            np.where(levels.codes < 0, len(names), levels.codes), len(names)
        )[0]
        if words >= 4 and len(names) > 0.5 * people.sum():
            return Typed(None, "it is free text")
        if len(names) > 0.9 * people.sum():
            return Typed(None, "it is a row id or a name: nearly every value differs")
    fewest = min(_MIN_LEVEL_ROWS, levels.counts[0]) if len(names) > FEW_VALUES else 1
    kept = min(int((levels.counts >= fewest).sum()), _MAX_LEVELS)
    known = names[:kept]
    if blanks:
        known.insert(int((levels.counts[:kept] >= blanks).sum()), "")
    pooled = f", the {len(names) - kept:,} rarest pooled" if kept < len(names) else ""
    description = _with_blanks(f"category, {counted(len(names), 'value')}{pooled}", blanks)
    feature = CategoryFeature(column.name, known, exact)
    return Typed(feature, description, levels.merge_notes(column.name))


def _with_blanks(description: str, blanks: int) -> str:
    return f"{description}; {blanks:,} blank" if blanks else description


def stray_notes(column: Column, is_unreadable: Array) -> list[str]:
    if not is_unreadable.any():
        return []
    cells = counted(int(is_unreadable.sum()), "unreadable cell")
    # By its place, not its text: the note goes in the report, and the cell might say anything.
    row = int(is_unreadable.argmax()) + 1
    return [f"In {quote(column.name)}, took {cells} as blank; the first is in data row {row:,}."]
