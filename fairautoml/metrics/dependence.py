"""How strongly two columns depend on each other, from their table of counts."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.data.column_types import as_values
from fairautoml.data.table import as_column, check_matches

_BINS = 10
_MAX_POOLED_LEVELS = 30


def maximal_correlation(a: Any, b: Any) -> float:
    """The largest correlation that any f(a) and g(b) can have, from 0 to 1.

    Parameters
    ----------
    a, b : Series or array
        Two columns of one length. Numbers with more than ten distinct values are cut at their
        deciles, and a missing value is a category of its own.

    Returns
    -------
    float
        Many categories on few rows inflate it.

    Examples
    --------
    >>> from fairautoml import maximal_correlation
    >>> round(maximal_correlation([-2, -1, 1, 2] * 50, ["far", "near", "near", "far"] * 50), 2)
    1.0
    """
    first, second = as_column(a, "a"), as_column(b, "b")
    check_matches(
        replace(second, has_index=first.has_index and second.has_index), first.cells.index
    )
    return float(
        table_correlation(crosstab(*(discretize(as_values(each)) for each in (first, second))))
    )


def discretize(values: Array | pd.Series, bins: int = _BINS) -> Array:
    """Codes from 0: one for each value, or for each quantile band if numbers have many."""
    if values.dtype.kind in "iuf":
        numbers = pd.Series(values).to_numpy(dtype=float, na_value=np.nan)
        order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]  # blanks sort last
        ordered = numbers[order]
        edges = np.unique(ordered)
        if len(edges) > bins:
            edges = np.unique(ordered[np.arange(1, bins) * len(ordered) // bins])
        codes = np.full(len(numbers), len(edges) + 1)
        codes[order] = np.searchsorted(edges, ordered)  # several times as quick in order
        return codes
    return pd.factorize(values, use_na_sentinel=False)[0]


def bin_feature(values: Array, is_category: bool, bins: int = _BINS) -> Array:
    """Codes for one column of the encoded matrix, with the rare categories pooled."""
    if not is_category:
        return discretize(values, bins)
    # Category codes run from the commonest to the rarest.
    return np.minimum(values.astype(np.int64), max(bins, _MAX_POOLED_LEVELS))


def crosstab(a: Array, b: Array) -> Array:
    height, width = int(a.max(initial=0)) + 1, int(b.max(initial=0)) + 1
    return np.bincount(a * width + b, minlength=height * width).reshape(height, width)


def normalized(counts: Array) -> Array:
    """P(a, b) / sqrt(P(a) P(b)) for one table or a stack, with 0 for an empty row or column."""
    expected = counts.sum(axis=-1, keepdims=True) * counts.sum(axis=-2, keepdims=True)
    return counts / np.sqrt(np.where(expected > 0, expected, 1))


def table_correlation(counts: Array) -> Array:
    """Maximal correlation: the second singular value. The first is always 1."""
    if min(counts.shape[-2:]) < 2:
        return np.zeros(counts.shape[:-2])
    return np.minimum(np.linalg.svd(normalized(counts), compute_uv=False)[..., 1], 1)


def correlation_beyond_chance(counts: Array) -> float:
    """Maximal correlation, less what independent columns with so many levels would show."""
    rows, columns = (np.count_nonzero(counts.sum(axis=axis)) for axis in (1, 0))
    if min(rows, columns) < 2:
        return 0.0
    chance = (np.sqrt(rows - 1) + np.sqrt(columns - 2)) ** 2 / counts.sum()
    return float(np.sqrt(_beyond(table_correlation(counts) ** 2, chance)))


def explained_share(counts: Array) -> float:
    """How far the row's level fixes the column's, from 0 to 1: Goodman and Kruskal's tau."""
    by_row, total = counts.sum(axis=1), counts.sum()
    spread = 1 - ((counts.sum(axis=0) / max(total, 1)) ** 2).sum()
    if spread <= 0 or not total:
        return 0.0
    left = 1 - ((counts**2).sum(axis=1) / np.maximum(by_row, 1)).sum() / total
    return _beyond(1 - left / spread, (np.count_nonzero(by_row) - 1) / (total - 1))


def explained_variance(codes: Array, values: Array) -> float:
    """The share of the values' variance that their categories account for."""
    counts, centred = np.bincount(codes), values - values.mean()
    between = (np.bincount(codes, centred) ** 2 / np.maximum(counts, 1)).sum()
    chance = (np.count_nonzero(counts) - 1) / (len(values) - 1)
    return _beyond(between / (centred @ centred or 1), chance)


def mutual_information(counts: Array) -> float:
    """In nats."""
    from scipy.special import rel_entr  # not needed to predict

    joint = counts / max(counts.sum(), 1)
    return max(0.0, float(rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()))


def rank_correlations(columns: list[Array]) -> Array:
    """Spearman's, between each two columns. NaN for a column with one value."""
    ranks = pd.DataFrame(dict(enumerate(columns))).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.atleast_2d(np.corrcoef(ranks, rowvar=False))


def spearman(a: Array, b: Array) -> float | None:
    if len(a) < 2 or a.min() == a.max() or b.min() == b.max():
        return None
    return float(rank_correlations([a, b])[0, 1])


def _beyond(share: Array | float, chance: float) -> float:
    return max(0.0, float(share - chance) / (1 - chance)) if chance < 1 else 0.0
