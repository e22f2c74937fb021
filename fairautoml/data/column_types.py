"""Decide what a training column holds, or why it is no feature."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.names import counted, quote
from fairautoml.data.cells import as_text, distinct, key, read_levels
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
_MAX_STRAY_WORDS = 10
_PERSONS_NAME = re.compile(
    r"(?i)^(first|last|name)$|(^|[\W_])(first|last|given|family|middle|full|maiden|nick|sur|fore"
    r"|[fl]|client|customer|patient|employee|applicant|candidate|student)[\W_]?names?$"
)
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
    if column.name in column.notation.ids:
        return Typed(None, "it is the table's index")
    numbers = read_numbers(column)
    if holds_numbers(numbers, column):
        return _number(column, numbers, sampling)
    return (holds_dates(column) and _date(column)) or _category(column, sampling, exact=False)


def holds_numbers(numbers: Numbers, column: Column) -> bool:
    """All numbers and blanks, or a measurement beside words such as Refused: not 0, 1, 2, 3+."""
    strays, readable = numbers.is_unreadable.sum(), numbers.written[~np.isnan(numbers.written)]
    if not strays:
        return len(readable) > 0
    if len(np.unique(readable)) <= FEW_VALUES:
        return False
    words = {key(as_text(each)) for each in distinct(column.cells[numbers.is_unreadable])[1]}
    are_words = len(words) <= _MAX_STRAY_WORDS and not re.search(r"\d", "".join(words))
    return are_words or bool(strays <= 0.1 * len(readable))


def as_values(column: Column) -> pd.Series:
    """The column's numbers if it holds numbers, even as text; otherwise its cells."""
    numbers = read_numbers(column)
    is_numeric = holds_numbers(numbers, column) and not isinstance(
        column.cells.dtype, pd.CategoricalDtype
    )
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
        percent_unit=0.01 if column.name in column.notation.percents else numbers.percent_unit(),
        unit=numbers.unit or "",
        is_flag=bool(np.isin(present, (0, 1)).all()),
        largest_percent=float(np.abs(ordered).max()) if is_all_percent else None,
    )
    description = _with_blanks(
        f"number, in {numbers.unit}" if numbers.unit else "number", len(values) - len(present)
    )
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
        in_utc=False,
    )
    description = _with_blanks("date", len(days) - len(present))
    return Typed(feature, description, stray_notes(column, is_unreadable))


def _category(column: Column, sampling: Sampling, exact: bool) -> Typed:
    levels = read_levels(column, exact, sampling.people)
    names, filled = levels.names, int(levels.counts.sum())
    blanks = len(levels.codes) - filled
    if not names:
        return Typed(None, "it is empty")
    if len(names) == 1 and not blanks:
        return Typed(None, "it has one value only")
    people, _ = sampling.headcounts(
        np.where(levels.codes < 0, len(names), levels.codes), len(names)
    )
    if not exact and (reason := _why_no_category(column.name, names, int(people.sum()))):
        return Typed(None, reason)
    # A model file gets shipped, and a value that few people have may be somebody's own.
    kept = np.flatnonzero(people >= MIN_SHOWN)[:_MAX_LEVELS]
    if not len(kept):
        return Typed(None, f"no value of it is shared by {MIN_SHOWN} people")
    known, notes = [names[place] for place in kept], levels.merge_notes(column.name)
    if blanks:
        known.insert(int((levels.counts[kept] >= blanks).sum()), "")
    pooled = f", the {len(names) - len(kept):,} rarest pooled" if len(kept) < len(names) else ""
    if (share := 1 - levels.counts[kept].sum() / filled) > 0.5:
        notes.append(
            f"In {quote(column.name)}, {share:.0%} of the values are too rare to learn from, and "
            "were pooled as one. If they are numbers or dates, write them all one way."
        )
    description = _with_blanks(f"category, {counted(len(names), 'value')}{pooled}", blanks)
    return Typed(CategoryFeature(column.name, known, exact), description, notes)


def _why_no_category(column: str, names: list[str], people: int) -> str | None:
    if _PERSONS_NAME.search(column) and len(names) > MIN_SHOWN:
        return "it holds people's names"
    if len(names) <= FEW_VALUES:
        return None
    if np.mean([len(name.split()) for name in names[:1000]]) >= 4 and len(names) > 0.5 * people:
        return "it is free text"
    return (
        "it is a row id or a name: nearly every value differs"
        if len(names) > 0.9 * people
        else None
    )


def _with_blanks(description: str, blanks: int) -> str:
    return f"{description}; {blanks:,} blank" if blanks else description


def stray_notes(column: Column, is_unreadable: Array) -> list[str]:
    if not is_unreadable.any():
        return []
    cells = counted(int(is_unreadable.sum()), "unreadable cell")
    # By its place, not its text: the note goes in the report, and the cell might say anything.
    place = column.place_of(is_unreadable) if column.notation.row_word != "row" else None
    first = f"; the first is in {place}" if place else ""  # a DataFrame's index may hold names
    return [f"In {quote(column.name)}, took {cells} as blank{first}."]
