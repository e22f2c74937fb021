"""Cells as categories: their text, and when two spellings are one value."""

import datetime
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.names import fold, listed, quote, quoted
from fairautoml.data.table import Column

# These stand for "no value" wherever they appear.
BLANKS = frozenset(
    {"", "?", "n/a", "nan", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# These do among numbers and dates, but may be a real category: a country, a degree.
NUMERIC_BLANKS = BLANKS | {
    "na",
    "nat",
    "n.a.",
    "none",
    "nil",
    "missing",
    "unknown",
    "-",
    "--",
    "–",
    "—",
    ".",
}

# These do in an attribute: they say that a person's group was not given.
UNSTATED = frozenset(
    {"unknown", "unk", "not known", "missing", "not available", "not applicable", "no answer"}
    | {"no response", "unspecified", "undisclosed", "undeclared", "unreported", "unstated"}
    | {"refused", "declined", "withheld", "don't know", "do not know", "-", "--", "–", "—"}
    | {f"not {word}" for word in ("stated", "given", "provided", "specified", "disclosed")}
    | {f"not {word}" for word in ("reported", "recorded", "answered", "declared", "collected")}
    | {"information not provided", "patient refused", "patient declined", "unknown/invalid"}
    | {
        f"{wish} to {verb}"
        for wish in ("prefer not", "i prefer not", "choose not", "decline", "declined", "refused")
        for verb in ("say", "answer", "state", "disclose", "specify", "self-identify", "identify")
    }
)

_FULL_WIDTH_DIGITS = {0xFEE0 + ord(each): each for each in "0123456789.-%"}
_PLAIN_NUMBER = re.compile(r"([+-]?\d+)(?:\.(\d+)|,(\d{1,2}|\d{4,}))")


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip() if value.isascii() else value.translate(_FULL_WIDTH_DIGITS).strip()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value).strip()


def is_blank(text: str) -> bool:
    return text.casefold() in BLANKS or text == "NaT"  # NAT may be a code, or a name


def key(text: str, exact: bool = False) -> str:
    """What identifies a category. `exact` keeps every spelling apart."""
    return text if exact else fold(plain_number(text))


def unstopped(text: str) -> str:
    """A word less its full stop, as in `>50K.` beside `>50K`."""
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def plain_number(text: str) -> str:
    """2.0 as 2, and 2,50 as 2.5. Other text is unchanged."""
    if number := _PLAIN_NUMBER.fullmatch(text):
        decimals = (number[2] or number[3]).rstrip("0")
        return f"{number[1]}.{decimals}" if decimals else number[1]
    return text


def distinct(cells: pd.Series) -> tuple[Array, list[object]]:
    """Each row's position among the distinct values, or -1 for a null."""
    try:
        codes, values = cells.array.factorize()
    except (TypeError, NotImplementedError):  # lists and other values that have no hash
        codes, values = cells.map(str, na_action="ignore").array.factorize()
    return codes, values.tolist()


@dataclass(frozen=True)
class Levels:
    """A column's categories, commonest first, and each row's place among them (-1: blank)."""

    codes: Array
    names: list[str]
    values: list[object]  # as the user's data held them
    counts: Array
    merges: list[str]

    def without(self, blanks: frozenset[str]) -> "Levels":
        """The same, with further spellings taken as blank."""
        names = (fold(name).replace("_", " ").replace("’", "'") for name in self.names)
        return self.taking([i for i, name in enumerate(names) if name not in blanks])

    def taking(self, places: list[int]) -> "Levels":
        recode = np.full(len(self.names) + 1, -1)
        recode[places] = np.arange(len(places))
        names, values = [self.names[i] for i in places], [self.values[i] for i in places]
        return Levels(recode[self.codes], names, values, self.counts[places], self.merges)

    def merge_notes(self, column: str) -> list[str]:
        if not self.merges:
            return []
        return [f"In {quote(column)}, read {listed(self.merges, 4)}."]


def read_levels(column: Column, exact: bool = False, people: Array | None = None) -> Levels:
    """`people` has each row's person, if some have several rows."""
    codes, values = distinct(column.cells)
    texts = [as_text(value) for value in values]
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    spellings: dict[str, list[int]] = {}
    for place in np.argsort(-counts, kind="stable").tolist():
        if not is_blank(texts[place]):
            text = texts[place] if exact else unstopped(texts[place])
            spellings.setdefault(key(text, exact), []).append(place)
    sizes = counts.tolist()
    # Ties go by name, so that the order of the rows makes no difference.
    ranked = sorted(spellings.items(), key=lambda item: (-sum(sizes[i] for i in item[1]), item[0]))
    recode = np.full(len(values) + 1, -1)
    merges = []
    for level, (_, places) in enumerate(ranked):
        recode[places] = level
        if others := sorted({texts[i] for i in places} - {texts[places[0]]}):
            # The note goes in the report, and a rare value might be somebody's name.
            is_common = sum(sizes[i] for i in places) >= MIN_SHOWN and (
                people is None or len(np.unique(people[np.isin(codes, places)])) >= MIN_SHOWN
            )
            named = f"{quoted(others, 3)} as {quote(texts[places[0]])}"
            merges.append(named if is_common else "spellings of a rare value as one")
    commonest = [places[0] for _, places in ranked]
    merged = recode[codes]
    return Levels(
        codes=merged,
        names=[texts[i] for i in commonest],
        values=[values[i] for i in commonest],
        counts=np.bincount(merged + 1, minlength=len(ranked) + 1)[1:],
        merges=list(dict.fromkeys(merges)),
    )
