"""What the user asked for, validated once for the command line and Python alike."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from fairautoml.errors import FairAutoMLError
from fairautoml.names import quote, resolve
from fairautoml.standard import Standard, find_metric

TASKS = ("binary", "multiclass", "regression")
MODES = ("basic", "intermediate", "advanced")


@dataclass(frozen=True)
class Options:
    underprivileged: tuple[str, ...] = ()
    bands: dict[str, tuple[float, ...]] = field(default_factory=dict)
    metric: str | None = None
    threshold: float | None = None
    strict: bool = False
    min_group: int = 30
    positive: str | None = None
    cutoff: float | None = None
    task: str | None = None
    families: tuple[str, ...] = ()
    mitigations: tuple[str, ...] | None = None  # None: those of the mode
    mode: str = "basic"
    time_limit: float | None = None
    exclude: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None

    def standard(self, task: str) -> Standard:
        metric = find_metric(self.metric or ("glr" if task == "regression" else "dpr"))
        if (metric.key == "glr") != (task == "regression"):
            fitting = "glr" if task == "regression" else "dpr, dpd, eor or eod"
            raise FairAutoMLError(
                f"metric must be {fitting} for a {task} task, got {metric.key}. "
                "Change --metric, or set --task."
            )
        threshold = metric.default_threshold if self.threshold is None else self.threshold
        return Standard(metric, threshold, self.min_group)


# For each numeric option: its type, its test, and the test in words.
_NUMBERS: dict[str, tuple[type, Callable[[float], bool], str]] = {
    "threshold": (float, lambda x: 0 <= x <= 1, "a number from 0 to 1"),
    "cutoff": (float, lambda x: 0 < x < 1, "a number between 0 and 1"),
    "time_limit": (float, lambda x: 0 < x < math.inf, "a positive number of seconds"),
    "min_group": (int, lambda x: x >= 1, "a whole number, 1 or more"),
    "seed": (int, lambda x: 0 <= x < 2**31, "a whole number from 0 to 2147483647"),
    "jobs": (int, lambda x: x >= 1 or x == -1, "a whole number of cores, or -1 for all"),
}


def parse_options(**given: Any) -> Options:
    """Options from loosely typed values. None stands for the default."""
    values = {name: value for name, value in given.items() if value is not None}
    for name in values.keys() & _NUMBERS.keys():
        kind, is_valid, wording = _NUMBERS[name]
        value: Any = values[name]
        if not isinstance(value, Integral if kind is int else Real) or not is_valid(float(value)):
            raise FairAutoMLError(f"{name.replace('_', '-')} must be {wording}, got {value!r}.")
        values[name] = kind(value)
    for name in values.keys() & {"underprivileged", "exclude", "categorical"}:
        values[name] = _texts(values[name])
    for name in values.keys() & {"families", "mitigations"}:
        words = (word.strip() for text in _texts(values[name]) for word in text.split(","))
        values[name] = tuple(word for word in words if word)
    for name, choices in (("task", TASKS), ("mode", MODES)):
        if name in values:
            values[name] = resolve(str(values[name]), choices, name)
    if "metric" in values:
        values["metric"] = find_metric(str(values["metric"])).key
    if "positive" in values:
        values["positive"] = str(values["positive"])
    if "strict" in values:
        values["strict"] = bool(values["strict"])
    if "bands" in values:
        values["bands"] = _bands(values["bands"])
    return Options(**values)


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{key}={each}" for key, item in value.items() for each in _texts(item))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(str(item) for item in value)
    return (str(value),)


def _bands(value: object) -> dict[str, tuple[float, ...]]:
    bands: dict[str, set[float]] = {}
    for text in _texts(value):
        column, _, points = text.rpartition("=")
        try:
            cuts = {float(point) for point in points.split(",")}
        except ValueError:
            cuts = {math.nan}
        if not column or not all(map(math.isfinite, cuts)):
            raise FairAutoMLError(f"bands must look like age=25,60, got {quote(text)}.")
        bands.setdefault(column, set()).update(cuts)
    return {column: tuple(sorted(cuts)) for column, cuts in bands.items()}
