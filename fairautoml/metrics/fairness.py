"""A fairness metric and its 95% interval, from the groups' rates.

A metric is the worst of many pairs, so its interval is built from the pairs' intervals (by the
method of variance estimates recovery). The hopeful end allows for the number of pairs, and so it
reaches perfect parity when the groups are alike.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import Rate
from fairautoml.base.standard import Metric, Standard
from fairautoml.base.status import Status
from fairautoml.metrics.pairs import Comparison, comparisons
from fairautoml.metrics.tally import GroupRate, Tally, divide

_TAIL = 0.025
Z_95 = NormalDist().inv_cdf(1 - _TAIL)


@dataclass(frozen=True)
class Gap:
    """The two groups furthest apart on one rate."""

    rate: Rate
    label: str | None
    lowest: str
    highest: str


@dataclass(frozen=True)
class Fairness:
    value: float | None  # None if undefined
    low: float | None = None
    high: float | None = None
    status: Status = Status.UNFAIR
    gap: Gap | None = None


def measure(tally: Tally, standard: Standard, labels: list[int] | None = None) -> Fairness:
    metric = standard.metric
    compared = comparisons(tally, standard, labels)
    values = [_value(each, metric) for each in compared]
    if not values:
        return Fairness(None)
    # Both put NaN first: one undefined rate leaves the metric undefined.
    worst = int(np.argmin(values) if metric.is_ratio else np.argmax(values))
    gap, value = _gap(tally, compared[worst]), values[worst]
    if np.isnan(value):
        return Fairness(None, gap=gap)
    low, high = _interval(compared, metric)
    low, high = min(low, value), max(high, value)
    status = Status.BORDERLINE if standard.meets(value) else Status.UNFAIR
    if standard.meets(low if metric.is_ratio else high):
        status = Status.FAIR
    return Fairness(value, low, high, status, gap)


def overall_status(figures: list[Fairness], flaw: str | None) -> Status:
    """Every attribute must pass, and the predictions must be of some use."""
    return Status.UNFAIR if figures and flaw else Status.worst(each.status for each in figures)


def worst_of(figures: list[Fairness], metric: Metric) -> float | None:
    values = [each.value for each in figures if each.value is not None]
    if not values or len(values) < len(figures):
        return None
    return min(values) if metric.is_ratio else max(values)


def _value(comparison: Comparison, metric: Metric) -> float:
    rates = comparison.rates.values[comparison.groups]
    return float(divide(rates.min(), rates.max()) if metric.is_ratio else np.ptp(rates))


def _gap(tally: Tally, comparison: Comparison) -> Gap:
    rates, groups = comparison.rates, comparison.groups
    order = groups[np.argsort(rates.values[groups], kind="stable")]
    label = None if rates.label is None else tally.outcomes.labels[rates.label]
    return Gap(rates.rate, label, *(tally.attribute.groups[order[end]] for end in (0, -1)))


def _interval(compared: list[Comparison], metric: Metric) -> tuple[float, float]:
    pairs = sum(len(each.pairs) // 2 for each in compared)
    cautious, hopeful = (
        np.concatenate([_least_by_pair(each.rates, each.pairs, z, metric) for each in compared])
        for z in (Z_95, NormalDist().inv_cdf(1 - _TAIL / pairs))
    )
    if metric.is_ratio:
        return float(cautious.min()), 1 / max(1.0, float(hopeful.max()))
    return max(0.0, float(hopeful.max())), float(-cautious.min())


def _least_by_pair(rate: GroupRate, pairs: Array, z: float, metric: Metric) -> Array:
    """For each ordered pair (a, b), the lower bound of a / b or of a - b."""
    first, second = pairs.T
    low, high = rate.bounds(z)
    a, b = rate.values[first], rate.values[second]
    a_doubt, b_doubt = (a - low[first]) ** 2, (high[second] - b) ** 2
    if not metric.is_ratio:
        return a - b - np.sqrt(a_doubt + b_doubt)
    root = np.sqrt(np.maximum((a * b) ** 2 - (a * a - a_doubt) * (b * b - b_doubt), 0))
    return np.nan_to_num(divide(a * a - a_doubt, a * b + root))
