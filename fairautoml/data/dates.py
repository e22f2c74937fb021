"""Cells as dates. pandas parses them, and the whole column settles the order of day and month."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote
from fairautoml.data.cells import NUMERIC_BLANKS, as_text, distinct
from fairautoml.data.clock import read_times
from fairautoml.data.table import Column

_DAY_AND_TIME = r"^(?P<day>.*?[^:]\d)(?:[ T,:]+(?P<time>\d{1,2}:\d\d.*))?$"
# Each spelling of a day becomes its three parts, joined by hyphens.
_REWRITES = (
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b", r"\1"),
    (r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r"-\1-"),
    (r"[-/., 年月]+", "-"),
    (r"^-", ""),
)
_FORMATS = (
    "%Y-%m-%d",
    "%Y-%b-%d",
    "%d-%b-%Y",
    "%b-%d-%Y",
    "%d-%b-%y",
    "%b-%d-%y",
    "%b-%Y",
    "%Y-%b",
)
_MONTH = r"\d{4}-\d\d"  # with a point or a slash it may be a number or a tax year
_YEAR_LAST = r"\d{1,2}-\d{1,2}-(?:\d{4}|\d\d)"
# These two pass for numbers, so they are read as dates only in a column known to hold dates.
_COMPACT, _SERIAL = r"(?:19|20)\d{6}", r"[1-7]\d{4}(?:\.\d+)?"
_SHEET_EPOCH = np.datetime64("1899-12-30", "s")
_LAST_SHORT_YEAR = 2039  # fixed, so that results do not drift
_SECOND = np.timedelta64(1, "s")


def holds_dates(column: Column) -> bool:
    texts = pd.Series(map(as_text, distinct(column.cells.dropna().iloc[:2000])[1]), dtype=object)
    texts = texts[[each.lower() not in NUMERIC_BLANKS for each in texts]]
    if sum(bool(re.search(r"\d\d", each)) and len(each) > 5 for each in texts) <= 0.8 * len(texts):
        return False
    written, _ = _split(texts)
    days = _tidied(written)
    is_date = ~np.isnat(_plain_days(days, written)) | days.str.fullmatch(_YEAR_LAST)
    return bool(is_date.sum() > 0.8 * len(is_date))


def read_dates(
    column: Column, usual_day_first: bool | None = None, in_utc: bool = False
) -> tuple[Array, Array]:
    """Each row's moment (NaT if it has none), and which cells were unreadable.

    A time is that on the clock, whatever its zone, unless `in_utc`. `usual_day_first` settles a
    column in which no cell shows the order of day and month.
    """
    if column.cells.dtype.kind == "M":
        typed = pa.array(column.cells)
        if getattr(typed.type, "tz", None) and not in_utc:
            typed = pc.local_timestamp(typed)
        moments = typed.to_numpy(zero_copy_only=False).astype("datetime64[s]")
        return moments, np.zeros(len(moments), dtype=bool)
    codes, values = distinct(column.cells)
    texts = pd.Series([*map(as_text, values), ""], dtype=object)  # the last stands for nulls
    day_texts, times = _split(texts)
    places, found = pd.factorize(day_texts)
    moments = _days(pd.Series(found, dtype=object), column, usual_day_first)[places]
    seconds = np.where(times == "", 0, read_times(times, in_utc) * 86_400)
    moments = moments + np.floor(seconds.round(4)) * _SECOND
    is_blank = texts.str.lower().isin(NUMERIC_BLANKS).to_numpy()
    return moments[codes], (np.isnat(moments) & ~is_blank)[codes]


def _split(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    parts = pc.extract_regex(
        pc.replace_substring(pa.array(texts, pa.string()), "日", ""), _DAY_AND_TIME
    )
    day, time = (
        pd.Series(each.fill_null("").to_pylist(), dtype=object) for each in parts.flatten()
    )
    return day, time


def _tidied(days: pd.Series) -> pd.Series:
    days = days.str.lower()
    for pattern, replacement in _REWRITES:
        days = days.str.replace(pattern, replacement, regex=True)
    return days


def _parsed(days: pd.Series, formats: Sequence[str]) -> Array:
    """Each day by the first format that fits it."""
    moments = np.full(len(days), np.datetime64("NaT"), "datetime64[s]")
    for form in formats:
        found = pd.to_datetime(days[np.isnat(moments)], format=form, errors="coerce")
        if "%y" in form:
            found = found.mask(found.dt.year > _LAST_SHORT_YEAR, found - pd.DateOffset(years=100))
        moments[np.isnat(moments)] = found.to_numpy()
    return moments


def _plain_days(days: pd.Series, written: pd.Series) -> Array:
    """Those that have one reading."""
    return _parsed(days.mask(written.str.fullmatch(_MONTH), days + "-01"), _FORMATS)


def _days(written: pd.Series, column: Column, usual_day_first: bool | None) -> Array:
    days = _tidied(written)
    moments = _plain_days(days, written)
    is_year_last, is_compact = days.str.fullmatch(_YEAR_LAST), written.str.fullmatch(_COMPACT)
    if is_year_last.any():
        readings = {
            day_first: _parsed(days[is_year_last], [f"{start}-%Y", f"{start}-%y"])
            for day_first, start in ((True, "%d-%m"), (False, "%m-%d"))
        }
        _check_year_is_last(days[is_year_last], written, column)
        day_first = _day_first(readings, written[is_year_last], column, usual_day_first)
        moments[is_year_last] = readings[day_first]
    moments[is_compact] = _parsed(written[is_compact], ["%Y%m%d"])
    # A spreadsheet that forgets a cell's format shows the days since its epoch.
    is_serial = written.str.fullmatch(_SERIAL)
    moments[is_serial] = (
        _SHEET_EPOCH + (written[is_serial].to_numpy(float) * 86_400).round() * _SECOND
    )
    return moments


def _check_year_is_last(days: pd.Series, written: pd.Series, column: Column) -> None:
    first, _, last = (each for _, each in days.str.split("-", expand=True).astype(int).items())
    # A year changes less often than a day does.
    if last.between(1, 31).all() and (first > 12).any() and 2 * first.nunique() < last.nunique():
        raise FairAutoMLError(
            f"In column {quote(column.name)}, {quote(written[days.index[0]])} could start with the "
            "year or with the day. Write the dates as YYYY-MM-DD."
        )


def _day_first(
    readings: dict[bool, Array], written: pd.Series, column: Column, usual: bool | None
) -> bool:
    known, fails = column.notation.day_first, {o: np.isnat(each) for o, each in readings.items()}
    shown = {order for order in fails if (fails[not order] & ~fails[order]).any()}
    if column.name in known:
        shown.add(known[column.name])
    if len(shown) == 2:
        raise FairAutoMLError(
            f"Column {quote(column.name)} has some dates with the day first and some with the "
            "month first. Write them all as YYYY-MM-DD."
        )
    is_ambiguous = (readings[True] != readings[False]) & ~fails[True]
    if not shown and not is_ambiguous.any():
        return True
    if shown:
        known[column.name] = shown.pop()
    elif written.str.contains(".", regex=False).all():  # those who write dots put the day first
        known[column.name] = True
    elif usual is not None:
        known[column.name] = usual
    else:
        raise FairAutoMLError(
            f"In column {quote(column.name)}, day and month are ambiguous, as in "
            f"{quote(written[is_ambiguous].iloc[0])}. Write the dates as YYYY-MM-DD."
        )
    return known[column.name]
