"""How figures are written, in sentences and tables alike."""

import math

from fairautoml.base.rates import Rate
from fairautoml.base.standard import Standard
from fairautoml.metrics.fairness import Fairness

UNDEFINED = "undefined"


def percent(share: float | None, interval: tuple[float, float] | None = None) -> str:
    """In whole points where the interval is too wide to support more."""
    if share is None:
        return UNDEFINED
    is_rough = interval is not None and interval[1] - interval[0] > 0.1 and 0.05 < share < 0.95
    return f"{share:.0%}" if is_rough else f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def number(value: float | None, digits: int = 4) -> str:
    """To so many significant digits, with an exponent only for the very large or small."""
    if value is None:
        return UNDEFINED
    if not value:
        return "0"
    size = math.floor(math.log10(abs(value)))
    if not -5 < size < 12:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{max(0, digits - 1 - size)}f}"


def plus_or_minus(value: float, margin: float | None) -> str:
    """Both to the decimal place at which the margin has one or two digits."""
    if not margin or not 1e-5 < margin < 1e9:
        return number(value, 3)
    places = max(0, -math.floor(math.log10(margin / 3)))
    return f"{value:,.{places}f} ± {margin:,.{places}f}"


def decimals(value: float | None, places: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:z.{places}f}"


def against(value: float | None, standard: Standard) -> str:
    """Two decimals, or as many as it takes not to round across the threshold."""
    if value is None:
        return UNDEFINED
    places = (n for n in range(2, 12) if standard.meets(round(value, n)) == standard.meets(value))
    return decimals(value, next(places, 12))


def interval(fairness: Fairness, standard: Standard) -> str:
    if fairness.value is None:
        return ""
    return f"{against(fairness.low, standard)} to {against(fairness.high, standard)}"


def rate(of: Rate, value: float | None, bounds: tuple[float, float] | None = None) -> str:
    return percent(value, bounds) if of.is_share else number(value, 3)
