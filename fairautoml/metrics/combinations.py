"""Which combinations of groups may be shown, so that no subtraction singles anybody out."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.names import quote
from fairautoml.data.groups import POOLED, Attribute, intersect
from fairautoml.data.sampling import Sampling


def with_combinations(attributes: list[Attribute], sampling: Sampling) -> list[Attribute]:
    """The attributes, then their combinations as one more. Those that are hidden are pooled."""
    combined = intersect(attributes)
    is_shown = shown_combinations(attributes, combined, sampling)
    groups = list(compress(combined.groups, is_shown)) + [POOLED] * (not is_shown.all())
    limits.check_limit(quote(combined.name), len(groups), limits.MAX_GROUPS, "groups")
    recode = np.append(np.where(is_shown, np.cumsum(is_shown) - 1, len(groups) - 1), len(groups))
    codes = recode[combined.codes]
    return [*attributes, replace(combined, groups=groups, codes=codes, underprivileged=())]


def shown_combinations(
    attributes: list[Attribute], combined: Attribute, sampling: Sampling
) -> Array:
    """A mask over the combinations. Small ones are hidden, and then as many others as it takes."""
    count = len(combined.groups)
    # Rows that lack a value are in no combination, but they are in the other attributes' totals.
    keys = np.column_stack([each.codes for each in attributes])
    kinds, examples, codes = np.unique(
        np.where(combined.codes < count, combined.codes, count + _numbered(keys)), True, True
    )
    people, _ = sampling.headcounts(codes, len(kinds))
    totals = np.vstack(
        [keys[examples, n] == np.unique(keys[:, n])[:, None] for n in range(keys.shape[1])]
    )
    is_small = people < MIN_SHOWN
    is_hidden = is_small | (kinds >= count)
    while (exposed := _exposed(totals, is_hidden, is_small, people)).any():
        beside = totals[totals[:, exposed].any(axis=1)].any(axis=0) & ~is_hidden
        candidates = np.flatnonzero(beside if beside.any() else ~is_hidden)
        if not len(candidates):
            break
        is_hidden[candidates[people[candidates].argmin()]] = True
    return ~is_hidden[:count]


def _numbered(keys: Array) -> Array:
    return pd.DataFrame(keys).groupby(list(range(keys.shape[1]))).ngroup().to_numpy()


def _exposed(totals: Array, is_hidden: Array, is_small: Array, people: Array) -> Array:
    """The small combinations that the groups' totals determine, alone or a few together."""
    exposed = np.zeros(len(people), dtype=bool)
    if not is_small.any():
        return exposed
    equations = totals[:, is_hidden].astype(float)
    exposed[is_hidden] = (np.linalg.pinv(equations) * equations.T).sum(axis=1) > 1 - 1e-6
    exposed |= totals[equations @ people[is_hidden] < MIN_SHOWN].any(axis=0)
    return exposed & is_small
