"""Sensitive attributes: who is in which group, and which groups are underprivileged."""

from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, listed, matches, quote, quoted, resolve
from fairautoml.base.options import Options
from fairautoml.data.cells import NUMERIC_BLANKS, UNSTATED, key, read_levels
from fairautoml.data.column_types import FEW_VALUES, holds_numbers, stray_notes
from fairautoml.data.numbers import read_numbers
from fairautoml.data.sampling import Sampling
from fairautoml.data.table import Column

UNKNOWN = "(no value)"
POOLED = "(small groups)"


@dataclass(frozen=True)
class Attribute:
    name: str
    groups: list[str]
    codes: Array  # each row's group; len(groups) where it has none
    cuts: tuple[float, ...] = ()
    underprivileged: tuple[str, ...] = ()
    reference: str | None = None  # the group that each other is compared with
    parts: tuple[str, ...] = ()  # the attributes that it combines, if it does
    is_categorical: bool = False  # every spelling is a group, even "Unknown"

    @property
    def sizes(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.groups) + 1)[:-1]

    def take(self, rows: Array) -> "Attribute":
        return replace(self, codes=self.codes[rows])


def read_attributes(columns: list[Column], options: Options) -> tuple[list[Attribute], list[str]]:
    """The attributes, and notes for the user on how they were read."""
    names = [column.name for column in columns]
    if not columns and (options.bands or options.underprivileged or options.reference):
        raise FairAutoMLError(
            "--underprivileged, --reference and --bands need an attribute. Add --sensitive."
        )
    if options.intersect and len(columns) < 2:
        raise FairAutoMLError("--intersect needs two attributes or more. Add --sensitive.")
    bands = {resolve(n, names, "sensitive column"): cuts for n, cuts in options.bands.items()}
    notes: list[str] = []
    categorical = {found for name in options.categorical for found in matches(name, names)}
    attributes = [
        read_attribute(each, bands.get(each.name, ()), each.name in categorical, notes)
        for each in columns
    ]
    marked = [_find_group(text, attributes) for text in options.underprivileged]
    references = dict(asked := {_find_group(text, attributes) for text in options.reference})
    if len(references) < len(asked):
        raise FairAutoMLError("--reference takes one group for each attribute. Choose one.")
    return [
        replace(
            each,
            underprivileged=tuple(g for g in each.groups if (each.name, g) in marked),
            reference=references.get(each.name),
        )
        for each in attributes
    ], notes


def read_attribute(
    column: Column, cuts: tuple[float, ...], is_categorical: bool, notes: list[str]
) -> Attribute:
    numbers = read_numbers(column)
    is_numeric = holds_numbers(numbers, column) and (bool(cuts) or not is_categorical)
    if cuts and not is_numeric:
        raise FairAutoMLError(f"--bands is for numbers, but {quote(column.name)} holds text.")
    values = numbers.values()
    finite = values[np.isfinite(values)]
    if is_numeric and (cuts or len(np.unique(finite)) > FEW_VALUES):
        _check_no_bounds(column, numbers.is_unreadable)
        attribute = _banded(column.name, values, cuts or _quartiles(finite))
        notes += stray_notes(column, numbers.is_unreadable)
        if not cuts:
            notes.append(
                f"Split {quote(column.name)} at its quartiles: {listed(attribute.groups)}. "
                "--bands sets other cut points."
            )
    else:
        found = read_levels(column)
        levels = found if is_categorical else found.without(UNSTATED)
        if unstated := [name for name in found.names if name not in levels.names]:
            notes.append(
                f"In {quote(column.name)}, took {quoted(unstated)} as no value. To judge it as a "
                "group, name the column with --categorical."
            )
        if is_numeric:
            levels = levels.without(NUMERIC_BLANKS)
        _check_group_count(column.name, len(levels.names))
        order = sorted(
            range(len(levels.names)),
            key=lambda i: (
                values[(levels.codes == i).argmax()] if is_numeric else key(levels.names[i])
            ),
        )
        levels = levels.taking(order)
        codes = np.where(levels.codes < 0, len(order), levels.codes)
        attribute = Attribute(column.name, levels.names, codes, is_categorical=is_categorical)
        notes += levels.merge_notes(column.name)
    return attribute


def protect_small_groups(
    attributes: list[Attribute], sampling: Sampling, is_in: Array
) -> tuple[list[Attribute], Array, list[str]]:
    """Pool the groups that are too small to show, and say which of the rows `is_in` can stay.

    If a pool is still that small, Overall minus the other groups would give its people away. So
    its rows are in no figure at all.
    """
    stays = is_in.copy()
    while True:
        pooled = [_pooled(each, sampling, stays) for each in attributes]
        is_exposed = np.any([exposed for _, exposed in pooled], axis=0)
        if not is_exposed.any():
            break
        stays &= ~is_exposed  # which may leave another attribute's group too small
    notes = [
        f"In {quote(each.name)}, groups of fewer than {limits.MIN_SHOWN} people are shown as one."
        for each, _ in pooled
        if POOLED in each.groups
    ]
    if left := int((is_in & ~stays).sum()):
        notes.append(
            f"Left out {counted(left, 'row')} of groups with fewer than {limits.MIN_SHOWN} people "
            "in all, who could be singled out."
        )
    return [each for each, _ in pooled], stays, notes


def _pooled(attribute: Attribute, sampling: Sampling, stays: Array) -> tuple[Attribute, Array]:
    count, codes = len(attribute.groups), attribute.codes
    people, _ = sampling.headcounts(np.where(stays, codes, count + 1), count + 1)
    # A group with no rows here keeps its place only if it has rows elsewhere.
    is_small = (people < limits.MIN_SHOWN) & (
        (people > 0) | (np.append(attribute.sizes, count) < limits.MIN_SHOWN)
    )
    is_small[-1] &= people[-1] > 0
    if not is_small.any():
        return attribute, np.zeros(len(codes), dtype=bool)
    in_pool = is_small[codes] & stays
    is_shown = sampling.headcounts(np.where(in_pool, 0, 1), 1)[0][0] >= limits.MIN_SHOWN
    groups = list(compress(attribute.groups, ~is_small)) + [POOLED] * bool(is_shown)
    recode = np.where(is_small, len(groups) - is_shown, np.cumsum(~is_small) - 1)
    recode[-1] = recode[-1] if is_small[-1] else len(groups)
    return replace(attribute, groups=groups, codes=recode[codes]), in_pool & ~is_shown


def intersect(attributes: list[Attribute]) -> Attribute:
    """The combinations of groups that occur, as one attribute."""
    rows = len(attributes[0].codes)
    codes, is_known = np.zeros(rows, dtype=np.int64), np.ones(rows, dtype=bool)
    for attribute in attributes:
        is_known &= attribute.codes < len(attribute.groups)
        # Renumbered at each step, so that many attributes cannot overflow.
        codes = _renumbered(codes * (len(attribute.groups) + 1) + attribute.codes)
    codes[is_known] = _renumbered(codes[is_known])
    count = int(codes[is_known].max(initial=-1)) + 1
    codes[~is_known] = count
    example = np.zeros(count + 1, dtype=np.int64)
    example[codes] = np.arange(rows)
    parts = [[(a, a.groups[a.codes[row]]) for a in attributes] for row in example[:count]]
    groups = [" × ".join(group for _, group in each) for each in parts]
    is_marked = [any(group in a.underprivileged for a, group in each) for each in parts]
    name = " × ".join(a.name for a in attributes)
    reference = " × ".join(a.reference or "" for a in attributes)
    return Attribute(
        name,
        groups,
        codes,
        underprivileged=tuple(compress(groups, is_marked)),
        reference=reference if reference in groups else None,
        parts=tuple(a.name for a in attributes),
    )


def _renumbered(codes: Array) -> Array:
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _check_no_bounds(column: Column, is_unreadable: Array) -> None:
    """A cell such as 90+ has a group. Taking it as blank would drop it from the verdict."""
    for text in map(str, column.cells[is_unreadable].unique()):
        if any(map(str.isdigit, text)):
            raise FairAutoMLError(
                f"The attribute {quote(column.name)} holds numbers, but also {quote(text)}. "
                "Write that as a plain number, so that it falls in a band."
            )


def _check_group_count(name: str, count: int) -> None:
    if count > limits.MAX_GROUPS:
        raise FairAutoMLError(
            f"The attribute {quote(name)} has {count:,} groups, over the limit of "
            f"{limits.MAX_GROUPS}. Merge the small ones."
        )


def _quartiles(values: Array) -> tuple[float, ...]:
    cuts = np.unique(np.quantile(values, [0.25, 0.5, 0.75], method="higher"))
    above_least = values[values > values.min()]
    # Where a quarter share the least value, they are a band of their own.
    return tuple(np.unique(np.maximum(cuts, above_least.min())).tolist())


def _banded(name: str, values: Array, cuts: tuple[float, ...]) -> Attribute:
    _check_group_count(name, len(cuts) + 1)
    points = [f"{cut:.10g}" for cut in cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(points)]
    groups = [f"under {points[0]}", *between, f"{points[-1]} and over"]
    codes = np.where(np.isnan(values), len(groups), np.digitize(values, cuts))
    return Attribute(name, groups, codes, cuts)


def _find_group(text: str, attributes: list[Attribute]) -> tuple[str, str]:
    """The attribute and group meant by `female` or `race=Other`."""
    plain = [(a.name, group) for a in attributes for group in a.groups]
    qualified = {f"{name}={group}": (name, group) for name, group in plain}
    found = [(name, group) for name, group in plain if key(group) == key(text.strip())]
    if len(found) > 1:
        raise FairAutoMLError(
            f"The group {quote(text)} is in {quoted(name for name, _ in found)}. "
            f"Say which, as in {quote('='.join(found[0]))}."
        )
    if found:
        return found[0]
    name, _, group = text.partition("=")
    for attribute in attributes:
        if group and matches(name.strip(), [attribute.name]):
            return attribute.name, resolve(group, attribute.groups, "group", quote(attribute.name))
    choices = list(qualified) if "=" in text else [group for _, group in plain]
    return qualified[resolve(text, choices, "group", quoted(a.name for a in attributes))]
