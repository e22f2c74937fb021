"""The data behind the charts. Every point stands for several rows, never for one person."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.data.groups import Attribute
from fairautoml.data.sampling import Sampling
from fairautoml.metrics.dependence import discretize
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.performance import Ranking

_CURVE_POINTS = 40
_CALIBRATION_ROWS = 30


@dataclass(frozen=True)
class Series:
    name: str
    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None


def rounded(values: Array, digits: int = 4) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values.tolist()]


def roc_and_precision_recall(ranking: Ranking, name: str) -> tuple[Series, Series]:
    selected = ranking.rows
    step = max(selected[-1] / _CURVE_POINTS, 2 * MIN_SHOWN)
    # Closer together at the top, where a rare class's whole curve lies.
    wanted = np.append(step * 0.5 ** np.arange(1, 5), np.arange(step, selected[-1], step))
    wanted = np.append(wanted[wanted >= 2 * MIN_SHOWN], selected[-1])
    places = np.unique(np.searchsorted(selected, wanted))
    recall = rounded(ranking.tp[places] / (ranking.tp[-1] or 1))
    false_alarms = rounded(ranking.fp[places] / (ranking.fp[-1] or 1))
    precision = rounded(ranking.tp[places] / (ranking.tp + ranking.fp)[places])
    return Series(name, [0, *false_alarms], [0, *recall]), Series(name, recall, precision)


def binned_means(
    name: str, x: Array, y: Array, bins: int, sampling: Sampling, with_band: bool = False
) -> Series:
    codes, weights = discretize(x, max(1, bins)), sampling.weights
    totals = np.bincount(codes, weights)
    shown = np.flatnonzero(sampling.headcounts(codes, len(totals))[0] >= MIN_SHOWN)
    digits = 6 if with_band else 4
    sums = (np.bincount(codes, each if weights is None else each * weights) for each in (x, y))
    means = [rounded(each[shown] / totals[shown], digits) for each in sums]
    if not with_band:
        return Series(name, *means)
    # The band is a standard deviation: a quantile would be one person's value.
    spread = np.array([y[codes == code].std() for code in shown])
    return Series(name, *means, *(rounded(means[1] + side * spread, digits) for side in (-1, 1)))


def calibration(attribute: Attribute, outcomes: Outcomes, chances: Array) -> list[Series]:
    """Of the positive label; beyond two classes, of the predicted one."""
    label = 1 if len(outcomes.labels) == 2 else outcomes.predicted
    claimed = chances[np.arange(len(chances)), label]
    happened = np.asarray(outcomes.truth == label, dtype=float)
    series = []
    for group in np.flatnonzero(attribute.sizes >= _CALIBRATION_ROWS):
        rows = attribute.codes == group
        bins = min(10, int(rows.sum()) // _CALIBRATION_ROWS)
        name, sampling = attribute.groups[group], outcomes.sampling.take(rows)
        series.append(binned_means(name, claimed[rows], happened[rows], bins, sampling))
    return series


def residual_histogram(truth: Array, predicted: Array) -> Series:
    residuals = truth - predicted
    reach = 3.5 * residuals.std() or 1.0
    edges = residuals.mean() + np.linspace(-reach, reach, 29)
    counts, _ = np.histogram(np.clip(residuals, edges[0], edges[-1]), edges)
    shown = counts >= MIN_SHOWN
    return Series("Residuals", rounded((edges[:-1] + edges[1:])[shown] / 2), counts[shown].tolist())
