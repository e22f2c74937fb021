"""Cells as numbers, however people and spreadsheets write them."""

from dataclasses import dataclass
from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote
from fairautoml.data.cells import NUMERIC_BLANKS, as_text, distinct
from fairautoml.data.clock import read_times_and_durations
from fairautoml.data.table import Column

_CURRENCY = r"(?:US|R|A|C)?\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr)\b"
_REWRITES = (
    (rf"\s*(?:{_CURRENCY})\s*|\s*%$|^'", ""),
    (r"^[−–]", "-"),
    (r"^\((.+)\)$|^([\d.,]+)-$", r"-\1\2"),  # negatives, as accountants write them
    (r"[\p{Zs}'’](\d{3})\b", r"\1"),  # thousands set apart by a space or an apostrophe
)


# A word after a number. Not k, which multiplies it, nor the ending of 1st or 2nd.
_UNIT = r"^(?P<number>[-+\d.,]*\d)\s*(?P<unit>[A-Za-z°µ]\D{0,15}[23]?)$"
_NOT_UNITS = ("k", "st", "nd", "rd", "th", "e", "e2", "e3")


def _form(mark: str, thousands: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}|\d+"
    number = rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
    return rf"(?i)^[+-]?(?:{number}|inf|infinity)$"


_TIME_LIKE = r"^(?:\d+:\d|-?\d+ days?,? |PT?\d+[DHMS])"
_FORMS = {".": _form(".", ","), ",": _form(",", ".")}


@dataclass(frozen=True)
class Numbers:
    written: Array  # 45% is 45 here; NaN if blank or unreadable
    is_percent: Array
    is_unreadable: Array
    decimal_mark: str = "."
    unit: str | None = None

    def values(self, percent_unit: float | None = None) -> Array:
        if not self.is_percent.any():
            return self.written
        unit = percent_unit or self.percent_unit() or 1.0
        return np.where(self.is_percent, self.written / round(1 / unit), self.written)

    def percent_unit(self) -> float | None:
        """What 1% is worth beside the plain numbers: 0.01 among shares, else 1. None if unclear."""
        sizes = np.abs(self.written[~self.is_percent])
        large = (sizes > 1.5).sum() / max(1, (sizes > 0).sum())
        return 0.01 if large < 0.15 else 1.0 if large > 0.5 else None


def read_numbers(column: Column, usual_mark: str | None = None, unit: str | None = None) -> Numbers:
    """`usual_mark` and `unit` are those that this column had in training; "" for no unit.

    A time of day or a duration is a number of days.
    """
    cells = column.cells
    if cells.dtype.kind == "c":
        raise FairAutoMLError(f"Complex data not supported, in column {quote(column.name)}.")
    plain = _plain_numbers(column, usual_mark)
    if plain is not None:
        nowhere = np.zeros(len(cells), dtype=bool)
        return Numbers(plain, nowhere, nowhere)
    codes, values = distinct(cells)
    texts = pa.array([*map(as_text, values), ""], pa.string())  # the last stands for nulls
    is_typed = np.array([_is_number(value) for value in values] + [False])
    bare, unit = _without_unit(_bare(pc.if_else(is_typed, "", texts)), unit)
    written, mark = _parse(bare, column, usual_mark)
    written[is_typed] = [values[place] for place in np.flatnonzero(is_typed)]
    if (is_time := np.isnan(written) & _mask(pc.match_substring_regex(texts, _TIME_LIKE))).any():
        written[is_time] = read_times_and_durations(
            pd.Series(texts.filter(is_time).to_pylist(), dtype=object)
        )
    is_blank = _mask(pc.is_in(pc.utf8_lower(texts), pa.array(sorted(NUMERIC_BLANKS))))
    is_percent, is_unreadable = _mask(pc.ends_with(texts, "%")), np.isnan(written) & ~is_blank
    return Numbers(written[codes], is_percent[codes], is_unreadable[codes], mark, unit)


def first_unreadable(column: Column, is_unreadable: Array) -> str:
    cell = quote(as_text(column.cells.iloc[int(is_unreadable.argmax())]))
    return f"{cell} in {column.place_of(is_unreadable)}"


def _without_unit(texts: pa.Array, unit: str | None) -> tuple[pa.Array, str]:
    """With no unit given, it is the one that every number has, if there is one."""
    if unit == "":
        return texts, unit
    numbers, written = pc.extract_regex(texts, _UNIT).flatten()
    units = pc.replace_substring_regex(pc.utf8_lower(written), r"([a-z]{2})s\.?$|\.$", r"\1")
    if unit is None:
        found = pc.unique(units.drop_null()).to_pylist()
        has_plain = pc.any(pc.match_substring_regex(texts, r"^[\d.,+-]*\d$")).as_py()
        unit = found[0] if len(found) == 1 and not has_plain and found[0] not in _NOT_UNITS else ""
    return pc.if_else(pc.equal(units, unit).fill_null(False), numbers, texts), unit


def file_decimal_mark(frame: pd.DataFrame) -> str | None:
    """The mark that most of a file's columns show, if any shows one."""
    votes = {".": 0, ",": 0}
    head = frame.head(max(200, 20_000 // frame.shape[1])).to_numpy(dtype=object)
    for cells in head.T:
        texts = {cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)}
        if texts and (mark := _shown_mark(_fits(_bare(pa.array([t.strip() for t in texts]))))):
            votes[mark] += 1
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool | complex)


def _plain_numbers(column: Column, usual_mark: str | None) -> Array | None:
    """The quick way, for a column that holds numbers and blanks in their usual form."""
    cells = column.cells
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(dtype=float, na_value=np.nan)
    if cells.dtype.kind == "m":
        return (cells / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)
    notation = column.notation
    is_likely_point = notation.separator == "," and usual_mark != ","
    has_points = notation.decimal_mark == "." if notation.decimal_mark else is_likely_point
    if not isinstance(cells.dtype, pd.StringDtype) or not has_points:
        return None
    texts = pa.array(cells)
    try:
        for part in (texts[:100], texts):  # fail early on a column of words
            numbers = pc.cast(pc.if_else(pc.equal(part, ""), None, part), pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False)


def _parse(bare: pa.Array, column: Column, usual_mark: str | None) -> tuple[Array, str]:
    fits = _fits(bare)
    mark = _shown_mark(fits) or column.notation.decimal_mark
    is_ambiguous = fits["."] & fits[","] & _mask(pc.match_substring_regex(bare, "[.,]"))
    if mark is None and is_ambiguous.any():
        mark = _likely_mark(bare[int(is_ambiguous.argmax())].as_py(), column, usual_mark)
    uses_comma = fits[","] & (~fits["."] | (mark == ","))
    from_comma = pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", ".")
    standard = pc.if_else(uses_comma, from_comma, pc.replace_substring(bare, ",", ""))
    numbers = pc.cast(pc.if_else(fits["."] | fits[","], standard, None), pa.float64())
    return numbers.to_numpy(zero_copy_only=False, writable=True), mark or "."


def _likely_mark(example: str, column: Column, usual_mark: str | None) -> str:
    """For a cell such as 1,234 in a file that shows no mark: the one its separator suggests."""
    separator = column.notation.separator
    likely = "," if separator == ";" else "."
    if usual_mark is None:
        # Semicolons come with either mark, and tabs with points that set thousands apart.
        is_safe = separator == "," or (separator != ";" and "," in example)
    else:
        is_safe = usual_mark == likely
    if not is_safe:
        raise FairAutoMLError(
            f"In column {quote(column.name)}, {quote(example)} could hold a decimal mark or a "
            "thousands separator, and nothing in the file shows which. Save it without thousands "
            "separators and with another count of decimals, or as xlsx."
        )
    return likely


def _bare(texts: pa.Array) -> pa.Array:
    for pattern, replacement in _REWRITES:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _fits(bare: pa.Array) -> dict[str, Array]:
    return {mark: _mask(pc.match_substring_regex(bare, form)) for mark, form in _FORMS.items()}


def _shown_mark(fits: dict[str, Array]) -> str | None:
    points, commas = (fits["."] & ~fits[","]).sum(), (fits[","] & ~fits["."]).sum()
    return None if points == commas else "." if points > commas else ","


def _mask(flags: pa.Array) -> Array:
    return flags.to_numpy(zero_copy_only=False)
