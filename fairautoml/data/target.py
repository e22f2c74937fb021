"""The column to predict: its task, its labels and which of them counts as "selected"."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote, quoted, resolve
from fairautoml.data.cells import NUMERIC_BLANKS, Levels, as_text, key, read_levels, unstopped
from fairautoml.data.column_types import FEW_VALUES, holds_numbers
from fairautoml.data.numbers import first_unreadable, read_numbers
from fairautoml.data.table import Column
from fairautoml.data.yes_and_no import flag_places, yes_of

Label = str | bool | int | float

_LARGEST_TARGET = 1e18  # its square must fit the boosters' float32


@dataclass(frozen=True)
class Target:
    name: str
    task: str
    labels: list[Label]  # by class code; of two, the positive is the second

    @property
    def label_names(self) -> list[str]:
        return [str(label) for label in self.labels]

    def favoured(self, asked: str | None) -> int | None:
        """The class that people want. Of numbers, 1 for high and 0 for low."""
        if asked is None:
            return None
        names = self.label_names or ["low", "high"]
        spelt = flag_places(names) | {key(name): code for code, name in enumerate(names)}
        if asked not in names and key(asked) in spelt:
            return spelt[key(asked)]
        return names.index(resolve(asked, names, "favourable outcome"))

    def encode(self, column: Column) -> Array:
        """Another column's class codes or numbers, with NaN for a blank."""
        if self.task == "regression":
            return _numbers(column)
        levels = read_levels(column, exact=True)
        exact = {key(as_text(label), True): code for code, label in enumerate(self.labels)}
        loose = {key(unstopped(as_text(label))): code for code, label in enumerate(self.labels)}
        loose = flag_places([as_text(label) for label in self.labels]) | loose
        codes = [
            exact.get(key(n, True), loose.get(key(unstopped(n)), np.nan)) for n in levels.names
        ]
        unknown = [
            name
            for name, code in zip(levels.names, codes, strict=True)
            if np.isnan(code) and name.casefold() not in NUMERIC_BLANKS
        ]
        if unknown:
            raise FairAutoMLError(
                f"Column {quote(column.name)} holds {quoted(unknown, 3)}, but the labels of "
                f"{quote(self.name)} are {quoted(self.labels)}. Use the same labels in both."
            )
        return np.array([*codes, np.nan], dtype=float)[levels.codes]


def read_target(
    column: Column,
    task: str | None,
    positive: str | None,
    as_given: bool = False,
    may_guess: bool = True,
    favourable: str | None = None,
) -> tuple[Target, Array, list[str]]:
    """The target, each row's class code or number (NaN if blank), and notes for the user.

    `task` may also be "classification". `as_given` keeps labels exactly as they are.
    `may_guess` takes the rarer of two labels as positive, if their words do not tell.
    """
    numbers = read_numbers(column)
    is_numeric = holds_numbers(numbers, column) and not numbers.unit
    if task is None and holds_numbers(numbers, column):
        values = np.unique(numbers.written[~np.isnan(numbers.written)])
        task = "regression" if len(values) > FEW_VALUES else None
    if task == "regression":
        if positive is not None:
            raise FairAutoMLError(_no_positive(column, task))
        return Target(column.name, task, []), _numbers(column), []

    levels = read_levels(column, exact=as_given)
    if is_numeric:
        levels = levels.without(NUMERIC_BLANKS)
    elif len(levels.names) == 3 and not as_given:
        levels = levels.without(frozenset({"na"}))  # as R saves a missing value
    found = _class_task(column, levels, task)
    labels = _labels(levels, as_given)
    order = sorted(range(len(labels)), key=lambda i: (isinstance(labels[i], str), labels[i]))
    if found == "binary":
        chosen = _positive(column, levels, favourable if positive is None else positive)
        if chosen is None and not may_guess:
            raise FairAutoMLError(
                f"Which of {quoted(levels.names)} in {quote(column.name)} counts as selected? "
                "Name it with --positive."
            )
        if chosen is None:
            chosen = min(reversed(order), key=lambda place: levels.counts[place])
        order = [1 - chosen, chosen]
    elif positive is not None:
        raise FairAutoMLError(_no_positive(column, found))
    codes = levels.taking(order).codes
    target = Target(column.name, found, [labels[i] for i in order])
    return target, np.where(codes < 0, np.nan, codes), levels.merge_notes(column.name)


def _numbers(column: Column) -> Array:
    numbers = read_numbers(column)
    values = numbers.values()
    is_bad = numbers.is_unreadable | (np.abs(values) > _LARGEST_TARGET)
    if is_bad.any():
        raise FairAutoMLError(
            f"Column {quote(column.name)} must hold numbers below {_LARGEST_TARGET:g} for a "
            f"regression, got {first_unreadable(column, is_bad)}. "
            "Correct that cell, or leave it blank."
        )
    return values


def _no_positive(column: Column, task: str) -> str:
    return f"--positive is for two classes, but {quote(column.name)} is {task}. Leave it out."


def _class_task(column: Column, levels: Levels, asked: str | None) -> str:
    count, name = len(levels.names), quote(column.name)
    if count < 2:
        held = f"one class only, {quote(levels.names[0])}" if count else "no values"
        raise FairAutoMLError(f"The target {name} has {held}. Choose another target.")
    if asked is None and count > FEW_VALUES:
        raise FairAutoMLError(
            f"The target {name} is text with {count:,} distinct values. "
            "Choose another target, or set --task to multiclass if they are classes."
        )
    if count > FEW_VALUES and any(isinstance(v, float) and v % 1 for v in levels.values):
        raise FairAutoMLError(f"Unknown label type: {name} is continuous. Use regression.")
    if count > limits.MAX_CLASSES:
        raise FairAutoMLError(
            f"The target {name} has {count:,} classes, over the limit of {limits.MAX_CLASSES}. "
            "Merge the rare ones, or use regression."
        )
    if asked == "binary" and count > 2:
        raise FairAutoMLError(
            f"A binary target must have two values, but {name} has {quoted(levels.names)}. "
            "Correct them, or leave out --task."
        )
    return "binary" if count == 2 else "multiclass"


def _labels(levels: Levels, as_given: bool) -> list[Label]:
    """Labels in the type that the user would expect back."""
    values: list[Any] = [v.item() if isinstance(v, np.generic) else v for v in levels.values]
    kinds = set(map(type, values))
    if len(kinds) == 1 and kinds <= ({bool, int, float, str} if as_given else {bool, int, float}):
        return values
    if set(levels.names) == {"True", "False"}:
        return [name == "True" for name in levels.names]
    for kind in (int, float):
        try:
            # Only where nothing is lost: 007 stays text.
            if all(str(kind(name)) == name for name in levels.names):
                return [kind(name) for name in levels.names]
        except ValueError:
            continue
    return list(levels.names)


def _positive(column: Column, levels: Levels, asked: str | None) -> int | None:
    keys = [key(name) for name in levels.names]
    if asked is not None:
        if key(asked.strip()) not in keys and key(asked) in (spelt := flag_places(levels.names)):
            return spelt[key(asked)]
        if keys.count(key(asked.strip())) == 1:
            return keys.index(key(asked.strip()))
        return levels.names.index(resolve(asked, levels.names, "label", quote(column.name)))
    return yes_of(*levels.names)
