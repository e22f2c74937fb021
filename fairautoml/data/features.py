"""What each feature column means, and how its cells become the learners' numbers.

These are fitted once, stored in the model file, and applied alike to every later table.
"""

import math
from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches, quote, quoted
from fairautoml.data.cells import (
    NUMERIC_BLANKS,
    as_text,
    distinct,
    is_blank,
    key,
    plain_number,
    unstopped,
)
from fairautoml.data.dates import read_dates
from fairautoml.data.numbers import first_unreadable, read_numbers
from fairautoml.data.table import Column, Table
from fairautoml.data.yes_and_no import FLAGS, flag_places

# Cells that training did not prepare for, counted by (column, what was found).
Surprises = Counter[tuple[str, str]]

_Plain = int | float | np.integer | np.floating

_BLANK = "blank, where training had none"
_UNSEEN = "a category that training did not have, or had too rarely"
_UNREADABLE = "unreadable, and taken as blank"
FARTHEST = 1e6  # in units of `spread`; keeps infinities and giants within float32


@dataclass(frozen=True)
class NumberFeature:
    kind: ClassVar[str] = "number"
    width: ClassVar[int] = 1
    name: str
    centre: float
    spread: float
    has_blanks: bool
    has_stray_text: bool
    decimal_mark: str
    percent_unit: float | None  # None if training does not tell whether 45% is 45 or 0.45
    largest_percent: float | None  # set if training wrote every value with a % sign
    unit: str
    is_flag: bool  # training had only 0 and 1

    def encode_ordinary(self, cell: object) -> float | None:
        if (
            isinstance(cell, bool)
            or not isinstance(cell, _Plain)
            or self.largest_percent is not None
        ):
            return None
        scaled = (float(cell) - self.centre) / self.spread
        return (
            scaled if abs(scaled) < FARTHEST or (self.has_blanks and math.isnan(scaled)) else None
        )

    def encode(self, column: Column, surprises: Surprises) -> list[Array]:
        if self.is_flag and column.cells.dtype.kind not in "iuf":
            places, found = distinct(column.cells)
            spelt = [FLAGS.get(key(as_text(value)), value) for value in found]
            cells = pd.Series(np.array([*spelt, None], dtype=object)[places], column.cells.index)
            column = replace(column, cells=cells)
        numbers = read_numbers(column, self.decimal_mark, self.unit)
        if self.percent_unit is None and numbers.is_percent.any():
            raise FairAutoMLError(
                f"Column {quote(column.name)} has {first_unreadable(column, numbers.is_percent)}, "
                "and its plain numbers could be shares or points. Write all its values one way."
            )
        _check_readable(column, numbers.is_unreadable, self.has_stray_text, "numbers", surprises)
        values = numbers.values(self.percent_unit)
        if self.largest_percent is not None:
            is_in_points = ~numbers.is_percent & (np.abs(values) > max(1, 2 * self.largest_percent))
            if is_in_points.any():
                raise FairAutoMLError(
                    f"Column {quote(column.name)} held percentages in training, but has "
                    f"{first_unreadable(column, is_in_points)} here. Write 45% or 0.45, not 45."
                )
        # Centred before float32, which would lose the differences between large numbers.
        with np.errstate(over="ignore"):
            scaled = np.clip((values - self.centre) / self.spread, -FARTHEST, FARTHEST)
        if not self.has_blanks:
            _fill_blanks(self.name, scaled, 0.0, surprises)
        return [scaled]


@dataclass(frozen=True)
class CategoryFeature:
    """Codes follow `levels`, in which "" is the blank. The next code is for all other values."""

    kind: ClassVar[str] = "category"
    width: ClassVar[int] = 1
    name: str
    levels: list[str]
    exact: bool

    @cached_property
    def _codes(self) -> dict[str, int]:
        codes = {key(level, self.exact): code for code, level in enumerate(self.levels)}
        # A spreadsheet writes 007 as 7 and 2 as 2.0, and capitalizes true and false.
        lenient = {_lenient(text): code for text, code in reversed(codes.items())}
        return flag_places(self.levels) | lenient | codes

    def _code(self, text: str) -> int:
        if is_blank(text):
            text = ""
        spelling = key(text, self.exact)
        if spelling in self._codes or (spelling := _lenient(spelling)) in self._codes:
            return self._codes[spelling]
        if text.casefold() in NUMERIC_BLANKS and "" in self._codes:
            return self._codes[""]
        return len(self.levels)

    def usual_spellings(self) -> dict[str, int]:
        """Codes for a runtime that can only match text exactly."""
        texts = {*self.levels, *self._codes, *NUMERIC_BLANKS, "NaN", "NaT"}
        texts |= {f"{text}.0" for text in texts if text.isdigit()}
        cases = (str, str.lower, str.upper, str.title, str.capitalize)
        return {text: self._code(text) for text in sorted({f(t) for t in texts for f in cases})}

    def encode_ordinary(self, cell: object) -> float | None:
        code = self._code(as_text(cell)) if isinstance(cell, str | _Plain) else len(self.levels)
        return code if code < len(self.levels) else None

    def encode(self, column: Column, surprises: Surprises) -> list[Array]:
        places, values = distinct(column.cells)
        texts = [*map(as_text, values), ""]  # the last stands for nulls
        codes = np.array([self._code(text) for text in texts])[places]
        is_other = codes == len(self.levels)
        if is_other.any():
            is_empty = np.array([is_blank(text) for text in texts])[places]
            surprises[self.name, _BLANK] += int((is_other & is_empty).sum())
            surprises[self.name, _UNSEEN] += int((is_other & ~is_empty).sum())
        return [codes]


@dataclass(frozen=True)
class DateFeature:
    """Becomes the days since `centre`, the month, the weekday and the hour."""

    kind: ClassVar[str] = "date"
    width: ClassVar[int] = 4
    name: str
    centre: float  # days since 1970
    has_blanks: bool
    has_stray_text: bool
    day_first: bool | None
    in_utc: bool  # a time with a zone is moved to UTC; otherwise its clock time counts

    def encode_ordinary(self, cell: object) -> float | None:
        return None

    def encode(self, column: Column, surprises: Surprises) -> list[Array]:
        moments, is_unreadable = read_dates(column, self.day_first, self.in_utc)
        _check_readable(column, is_unreadable, self.has_stray_text, "dates", surprises)
        days = days_since_1970(moments)
        if not self.has_blanks:
            _fill_blanks(self.name, days, self.centre, surprises)
        whole = np.floor(days)
        months = (
            np.nan_to_num(whole).astype("int64").astype("datetime64[D]").astype("datetime64[M]")
        )
        month = np.where(np.isnan(days), np.nan, months.astype("int64") % 12 + 1)
        return [days - self.centre, month, (whole + 3) % 7, (days - whole) * 24]


Feature = NumberFeature | CategoryFeature | DateFeature
_KINDS: dict[str, type[Feature]] = {
    kind.kind: kind for kind in (NumberFeature, CategoryFeature, DateFeature)
}


@dataclass(frozen=True)
class Encoder:
    features: list[Feature]

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def starts(self) -> Array:
        """Where each feature's columns begin in the matrix; the last entry is its width."""
        return np.cumsum([0] + [feature.width for feature in self.features])

    @property
    def category_counts(self) -> Array:
        """For each column of the matrix: how many codes it has, or 0 if it is a number."""
        counts = [len(f.levels) + 1 if isinstance(f, CategoryFeature) else 0 for f in self.features]
        return np.repeat(counts, np.diff(self.starts))

    def encode(self, table: Table, surprises: Surprises) -> Array:
        present = {name: place for place, name in enumerate(table.names)}
        absent = [n for n in self.names if n not in present and not matches(n, table.names)]
        if absent:
            raise FairAutoMLError(
                f"{table.source} lacks the column {quoted(absent)}, which the model needs. "
                "Add it, or check its spelling."
            )
        matrix = np.empty((len(table), self.starts[-1]), dtype=np.float32)
        # For a lone row, pandas' overhead for each column is most of the time. So an ordinary
        # cell, one that needs no parsing, filling or counting, is encoded as a plain value.
        lone = table.frame.iloc[0].tolist() if len(table) == 1 else None
        for feature, start in zip(self.features, self.starts.tolist(), strict=False):
            if lone is not None and feature.name in present:
                value = feature.encode_ordinary(lone[present[feature.name]])
                if value is not None:
                    matrix[0, start] = value
                    continue
            for offset, values in enumerate(feature.encode(table.column(feature.name), surprises)):
                matrix[:, start + offset] = values
        return matrix

    def by_feature(self, contributions: Array) -> Array:
        """Add up each feature's columns in (rows, matrix columns + base, outputs)."""
        return np.add.reduceat(contributions, self.starts, axis=1)

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"kind": feature.kind} | {f.name: getattr(feature, f.name) for f in fields(feature)}
            for feature in self.features
        ]

    @classmethod
    def from_json(cls, entries: list[dict[str, Any]]) -> "Encoder":
        own = [{name: entry[name] for name in entry.keys() - {"kind"}} for entry in entries]
        return cls(
            [_KINDS[entry["kind"]](**each) for entry, each in zip(entries, own, strict=True)]
        )


def days_since_1970(moments: Array) -> Array:
    return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def describe_surprises(surprises: Surprises) -> list[str]:
    return [
        f"{counted(count, 'cell')} in {quote(name)}: {finding}."
        for (name, finding), count in surprises.items()
        if count
    ]


def _lenient(text: str) -> str:
    text = unstopped(plain_number(text))
    if text.isdigit():
        return text.lstrip("0") or "0"
    return text.lower() if text.lower() in FLAGS and len(text) > 1 else text


def _fill_blanks(name: str, values: Array, typical: float, surprises: Surprises) -> None:
    is_empty = np.isnan(values)
    if is_empty.any():
        surprises[name, _BLANK] += int(is_empty.sum())
        values[is_empty] = typical


def _check_readable(
    column: Column, is_unreadable: Array, tolerated: bool, kind: str, surprises: Surprises
) -> None:
    if not is_unreadable.any():
        return
    if not tolerated:
        raise FairAutoMLError(
            f"Column {quote(column.name)} must hold {kind}, got "
            f"{first_unreadable(column, is_unreadable)}. Correct that cell, or leave it blank."
        )
    surprises[column.name, _UNREADABLE] += int(is_unreadable.sum())
