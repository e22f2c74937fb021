"""Cells as dates."""

import re

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote
from fairautoml.data.cells import NUMERIC_BLANKS, as_text, distinct
from fairautoml.data.table import Column

_TIME = r"(?:[ T,:]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = r"\d{4}(?:[-/.]\d{1,2}[-/.]\d{1,2}|-(?:0[1-9]|1[0-2]))"
_YEAR_LAST = r"(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d\d)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_IN_WORDS = (
    rf"(?:[a-z]+,? )?(?:{_DAY}[ /-]?{_MONTH}|{_MONTH}[ /-]{_DAY}),?[ /-]?(?:\d{{4}}|\d\d)"
    rf"|{_MONTH},?[ -]\d{{4}}|\d{{4}}[ -]{_MONTH}[ -]\d{{1,2}}"
)
_DATE = rf"(?i)(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS}){_TIME}"
# These two pass for numbers, so they are read as dates only in a column known to hold dates.
_COMPACT = r"(?:19|20)\d{6}"
_SHEET_EPOCH = np.datetime64("1899-12-30")
_REWRITES = (
    (r"^(\d{4})年(\d{1,2})月(\d{1,2})日", r"\1-\2-\3"),
    (r"([A-Za-z]\d{4}):", r"\1 "),
    (r"(:\d\d) [A-Z]{2,3}T$", r"\1"),
)
_PIVOT_YEAR = 40  # two-digit years below it are 20xx; fixed, so that results do not drift


def holds_dates(column: Column) -> bool:
    texts = pd.Series(map(as_text, distinct(column.cells.dropna().iloc[:2000])[1]), dtype="str")
    is_date = _tidied(texts[~texts.str.lower().isin(NUMERIC_BLANKS)]).str.fullmatch(_DATE)
    return bool(is_date.sum() > 0.8 * len(is_date))


def read_dates(column: Column, usual_day_first: bool | None = None) -> tuple[Array, Array]:
    """Each row's moment (NaT if it has none), and which cells were unreadable.

    `usual_day_first` settles a column in which no cell shows the order of day and month.
    """
    if column.cells.dtype.kind == "M":
        moments = _naive(pd.to_datetime(column.cells, utc=True))
        return moments, np.zeros(len(moments), dtype=bool)
    codes, values = distinct(column.cells)
    texts = pd.Series([*map(as_text, values), ""], dtype="str")  # the last stands for nulls
    texts = _tidied(texts)
    dates = texts.where(texts.str.fullmatch(rf"{_DATE}|{_COMPACT}"))
    is_year_last = dates.str.match(_YEAR_LAST)
    if is_year_last.any():
        dates[is_year_last] = _put_year_first(dates[is_year_last], column, usual_day_first)
    dates = dates.str.replace(r"^(\d+[ /-]?[A-Za-z]+[ /-]?)(\d\d)\b", _with_century, regex=True)
    moments = _naive(pd.to_datetime(dates, format="mixed", errors="coerce", utc=True))
    # A spreadsheet that forgets a cell's format shows the days since its epoch.
    is_serial = texts.str.fullmatch(r"[1-7]\d{4}").to_numpy()
    moments[is_serial] = _SHEET_EPOCH + texts[is_serial].to_numpy(dtype=int).astype(
        "timedelta64[D]"
    )
    is_blank = texts.str.lower().isin(NUMERIC_BLANKS).to_numpy()
    return moments[codes], (np.isnat(moments) & ~is_blank)[codes]


def _tidied(texts: pd.Series) -> pd.Series:
    """Rewrite forms that pandas does not parse: 2022年7月2日, 02Jul2022:10:00 and named zones."""
    for pattern, replacement in _REWRITES:
        texts = texts.str.replace(pattern, replacement, regex=True)
    return texts


def _naive(moments: pd.Series) -> Array:
    return pd.DatetimeIndex(moments).tz_localize(None).to_numpy().astype("datetime64[s]")


def _full_year(year: str) -> str:
    return year if len(year) == 4 else f"{20 if int(year) < _PIVOT_YEAR else 19}{year}"


def _with_century(found: re.Match[str]) -> str:
    return found[1] + _full_year(found[2])


def _put_year_first(dates: pd.Series, column: Column, usual_day_first: bool | None) -> pd.Series:
    parts = dates.str.extract(rf"^{_YEAR_LAST}(.*)")
    parts.columns = ["left", "separator", "right", "year", "time"]
    day_first = _day_first(dates, parts, column, usual_day_first)
    day, month = (parts.left, parts.right) if day_first else (parts.right, parts.left)
    year = parts.year.map(_full_year)
    return year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts.time


def _day_first(dates: pd.Series, parts: pd.DataFrame, column: Column, usual: bool | None) -> bool:
    left, right = parts.left.astype(int), parts.right.astype(int)
    known = column.notation.day_first
    # A year changes less often than a day does.
    if (
        (parts.year.str.len() == 2).all()
        and 2 * left.nunique() < parts.year.nunique()
        and (parts.year.astype(int).between(1, 31).all() and (left > 12).any())
    ):
        raise FairAutoMLError(
            f"In column {quote(column.name)}, {quote(dates.iloc[0])} could start with the year or "
            "with the day. Write the dates as YYYY-MM-DD."
        )
    shown = {order for order, day in ((True, left), (False, right)) if (day > 12).any()}
    if column.name in known:
        shown.add(known[column.name])
    if len(shown) == 2:
        raise FairAutoMLError(
            f"Column {quote(column.name)} has some dates with the day first and some with the "
            "month first. Write them all as YYYY-MM-DD."
        )
    if not shown and (left == right).all():
        return True
    if shown:
        known[column.name] = shown.pop()
    elif (parts.separator == ".").all():  # those who write dots put the day first
        known[column.name] = True
    elif usual is not None:
        known[column.name] = usual
    else:
        raise FairAutoMLError(
            f"In column {quote(column.name)}, day and month are ambiguous, as in "
            f"{quote(dates[left != right].iloc[0])}. Write the dates as YYYY-MM-DD."
        )
    return known[column.name]
