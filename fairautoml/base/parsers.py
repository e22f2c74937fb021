"""Turn an option's loosely typed value into its one form, or say what it must be."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote, resolve

Parser = Callable[[str, Any], Any]  # from the option's flag and its value


def number(kind: type, is_valid: Callable[[float], bool], wording: str) -> Parser:
    def parse(flag: str, value: Any) -> Any:
        if not isinstance(value, Integral if kind is int else Real) or not is_valid(float(value)):
            raise FairAutoMLError(f"{flag} must be {wording}, got {value!r}.")
        return kind(value)

    return parse


def seed(flag: str, value: Any) -> int:
    """Also a numpy generator, from which one is drawn, as in scikit-learn."""
    if draw := getattr(value, "integers", getattr(value, "randint", None)):
        value = draw(2**31 - 1)
    return number(int, lambda x: 0 <= x < 2**31, "a whole number from 0 to 2147483647")(flag, value)


def encoding(flag: str, value: object) -> str:
    try:
        "".encode(str(value))
    except LookupError:
        raise FairAutoMLError(f"{flag} must be a name such as cp1250, got {value!r}.") from None
    return str(value)


def one_of(choices: Sequence[str]) -> Parser:
    return lambda flag, value: resolve(str(value), choices, flag.lstrip("-"))


def text(flag: str, value: object) -> str:
    return str(value)


def switch(flag: str, value: object) -> bool:
    return bool(value)


def texts(flag: str, value: object) -> tuple[str, ...]:
    """One value or several. A mapping gives key=value."""
    if isinstance(value, Mapping):
        return tuple(f"{key}={each}" for key, item in value.items() for each in texts(flag, item))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(str(item) for item in value)
    return (str(value),)


def words(flag: str, value: object) -> tuple[str, ...]:
    """Our own names, which hold no commas, so commas may join them."""
    found = (word.strip() for each in texts(flag, value) for word in each.split(","))
    return tuple(word for word in found if word)


def bands(flag: str, value: object) -> dict[str, tuple[float, ...]]:
    found: dict[str, set[float]] = {}
    for each in texts(flag, value):
        column, _, points = each.rpartition("=")
        try:
            cuts = {float(point) for point in points.split(",")}
        except ValueError:
            cuts = {math.nan}
        if not column or not all(map(math.isfinite, cuts)):
            raise FairAutoMLError(f"{flag} must look like age=25,60, got {quote(each)}.")
        found.setdefault(column, set()).update(cuts)
    return {column: tuple(sorted(cuts)) for column, cuts in found.items()}


def directions(flag: str, value: object) -> dict[str, str]:
    found: dict[str, str] = {}
    for each in texts(flag, value):
        column, _, way = (part.strip() for part in each.rpartition("="))
        if not column or way.lower() not in ("up", "down"):
            raise FairAutoMLError(f"{flag} must look like debt=down or pay=up, got {quote(each)}.")
        if found.setdefault(column, way.lower()) != way.lower():
            raise FairAutoMLError(f"{flag} has {quote(column)} both up and down. Choose one.")
    return found
