"""Choose training rows by maximal correlation: the method of Wenxuan Huang's thesis (2022)."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import resolve
from fairautoml.data.column_types import as_values
from fairautoml.data.table import as_column, as_table, sensitive_columns
from fairautoml.metrics.dependence import (
    correlation_beyond_chance,
    crosstab,
    discretize,
    normalized,
    table_correlation,
)

# From the rows chosen so far and the pool: a score for each row of the pool.
Score = Callable[[Array, Array], Array]

_METHODS = ("mc", "mc-sum", "covariance", "random")
_STARTING_ROWS = 5
_BATCH_ROWS = 50  # one large batch would overshoot, and invert the labels
_BATCH_SHARE = 0.01
_MAX_LEVELS = 30


def select_samples(
    X: Any,
    y: Any,
    *,
    sensitive_features: Any,
    n_samples: int,
    method: str = "mc",
    random_state: Any = None,
) -> Array:
    """Choose rows to train on, so that a model leans less on the attributes' proxies.

    Parameters
    ----------
    X : DataFrame or array
        The features.
    y : Series or array
        The target. One with over ten numbers is cut at its deciles.
    sensitive_features : str, list of str, Series, array or DataFrame
        The attributes: names of columns of X, or one value for each row.
    n_samples : int
        How many rows to add to the five random ones of each class.
    method : str, default='mc'
        "mc" weakens the feature most tied to the attributes, and "mc-sum" all features.
        "covariance" and "random" are baselines.
    random_state : int, Generator or None, default=None
        One seed gives one result.

    Returns
    -------
    array
        Row positions, in the order in which they were chosen.

    Examples
    --------
    >>> import numpy as np
    >>> from fairautoml import select_samples
    >>> X = np.random.default_rng(0).normal(size=(500, 3))
    >>> select_samples(X, X[:, 0] > 0, sensitive_features=X[:, 1] > 0, n_samples=100).shape
    (110,)
    """
    method = resolve(method, _METHODS, "method")
    table = as_table(X, "X")
    target = table.matched(as_column(y, "y"))
    sensitive = sensitive_columns(sensitive_features, table)
    if not sensitive:
        raise FairAutoMLError("sensitive_features must hold an attribute, got none.")
    protected = {column.name for column in sensitive}
    features = [as_values(table.column(name)) for name in table.names if name not in protected]
    labels, rng = discretize(as_values(target)), np.random.default_rng(random_state)
    start = starting_rows(labels, rng)
    pool = len(labels) - len(start)
    if not isinstance(n_samples, Integral) or not 0 <= int(n_samples) <= pool:
        raise FairAutoMLError(f"n_samples must be from 0 to {pool}, got {n_samples!r}.")
    groups = [discretize(as_values(column)) for column in sensitive]
    return grow(start, len(labels), n_samples, _score(method, features, labels, groups), rng)


def starting_rows(labels: Array, rng: np.random.Generator) -> Array:
    by_class = (rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels))
    return np.concatenate([rows[:_STARTING_ROWS] for rows in by_class])


def grow(start: Array, rows: int, count: int, score: Score, rng: np.random.Generator) -> Array:
    """`start`, then `count` more rows, added in batches of the highest scores."""
    pool = rng.permutation(np.setdiff1d(np.arange(rows), start))  # the shuffle breaks ties
    batch_rows = max(_BATCH_ROWS, int(_BATCH_SHARE * len(pool)))
    chosen, goal = start, len(start) + count
    while len(chosen) < goal:
        batch = min(batch_rows, goal - len(chosen))
        scores = score(chosen, pool).round(12)
        bar = np.partition(scores, -batch)[-batch]
        top = np.concatenate([np.flatnonzero(scores > bar), np.flatnonzero(scores == bar)])[:batch]
        chosen, pool = np.concatenate([chosen, pool[top]]), np.delete(pool, top)
    return chosen


def tie_to_attributes(bins: Array, groups: list[Array]) -> float:
    return max(correlation_beyond_chance(crosstab(bins, codes)) for codes in groups)


def correlation_drop(bins: Array, labels: Array) -> Score:
    """How much adding a row lowers mCorr(feature, target). Rows in one cell score alike."""
    shape = (int(bins.max()) + 1, int(labels.max()) + 1)
    cells, size = bins * shape[1] + labels, shape[0] * shape[1]

    def score(chosen: Array, pool: Array) -> Array:
        counts = np.bincount(cells[chosen], minlength=size)
        with_one_more = (counts + np.eye(size)).reshape(size, *shape)
        drop = table_correlation(counts.reshape(shape)) - table_correlation(with_one_more)
        return drop[cells[pool]]

    return score


def dependence_drop(groups: list[Array], labels: Array) -> Score:
    """How much adding a row lowers mCorr(attribute, target), with the classes kept in balance."""
    shares = np.bincount(labels) / len(labels)
    cells = [codes * len(shares) + labels for codes in groups]
    sizes = [(int(codes.max()) + 1) * len(shares) for codes in groups]

    def score(chosen: Array, pool: Array) -> Array:
        drop = np.zeros(len(pool))
        for own, size in zip(cells, sizes, strict=True):
            counts = np.bincount(own[chosen], minlength=size).reshape(-1, len(shares)) + 0.5
            drop -= _correlation_slopes(counts).ravel()[own[pool]]
        # A class that has fallen behind its share goes first.
        lag = 1 - np.bincount(labels[chosen], minlength=len(shares)) / len(chosen) / shares.clip(
            1e-9
        )
        return drop + 20 * lag[labels[pool]]

    return score


def _correlation_slopes(counts: Array) -> Array:
    """The derivative of mCorr squared by each cell's share, in closed form."""
    left, values, right = np.linalg.svd(normalized(counts), full_matrices=False)
    if len(values) < 2:
        return np.zeros(counts.shape)
    f = left[:, 1:2] / np.sqrt(counts.sum(axis=1, keepdims=True) / counts.sum())
    g = right[1:2] / np.sqrt(counts.sum(axis=0, keepdims=True) / counts.sum())
    return values[1] * (2 * f * g - values[1] * (f**2 + g**2))


def _score(method: str, features: list[pd.Series], labels: Array, groups: list[Array]) -> Score:
    if method == "random":
        return lambda chosen, pool: np.zeros(len(pool))
    bins = [_pooled(discretize(cells)) for cells in features]
    numbers = np.column_stack([_as_numbers(*each) for each in zip(features, bins, strict=True)])
    if method == "covariance":
        return _covariance_drop(_standardized(numbers), labels, groups)
    ties = np.array([tie_to_attributes(each, groups) for each in bins])
    if method == "mc":  # the one feature's weight cannot change the ranking
        return correlation_drop(bins[int(ties.argmax())], labels)
    drops = [correlation_drop(each, labels) for each in bins]

    def score(chosen: Array, pool: Array) -> Array:
        model = LogisticRegression().fit(_standardized(numbers[chosen]), labels[chosen])
        weights = np.abs(model.coef_).mean(axis=0) * ties
        return weights @ np.array([drop(chosen, pool) for drop in drops])

    return score


def _covariance_drop(numbers: Array, labels: Array, groups: list[Array]) -> Score:
    ties = np.abs(numbers.T @ _standardized(np.column_stack(groups))).max(axis=1)
    feature = numbers[:, int(ties.argmax())]

    def score(chosen: Array, pool: Array) -> Array:
        x, y, n = feature[chosen], labels[chosen], len(chosen)
        now = ((x - x.mean()) * (y - y.mean())).mean()
        added = (feature[pool] - x.mean()) * (labels[pool] - y.mean())
        return abs(now) - np.abs(n / (n + 1) * (now + added / (n + 1)))

    return score


def _pooled(codes: Array) -> Array:
    counts = np.bincount(codes)
    return np.minimum(np.argsort(np.argsort(-counts, kind="stable")), _MAX_LEVELS)[codes]


def _as_numbers(cells: pd.Series, bins: Array) -> Array:
    if cells.dtype.kind not in "iufb":
        return bins.astype(float)
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    is_finite = np.isfinite(values)
    return np.where(is_finite, values, np.median(values[is_finite]) if is_finite.any() else 0)


def _standardized(numbers: Array) -> Array:
    spread = numbers.std(axis=0)
    return (numbers - numbers.mean(axis=0)) / np.where(spread > 0, spread, 1)
