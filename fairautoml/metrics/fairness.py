"""A fairness metric and its 95% interval, from the groups' rates.

A metric is the worst of many pairs, so its interval is built from the pairs' intervals (by the
method of variance estimates recovery). The hopeful end allows for the number of pairs, and so it
reaches perfect parity when the groups are alike.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairautoml.arrays import Array
from fairautoml.metrics.rates import GroupRate, Tally, divide
from fairautoml.standard import Metric, Standard

_TAIL = 0.025
Z_95 = NormalDist().inv_cdf(1 - _TAIL)


@dataclass(frozen=True)
class Gap:
    """The two groups furthest apart on one rate."""

    rate: str
    label: str | None
    lowest: str
    highest: str


@dataclass(frozen=True)
class Fairness:
    value: float | None  # None if undefined
    low: float | None = None
    high: float | None = None
    meets: bool = False
    clears: bool = False  # by the margin: the whole interval is on the fair side
    gap: Gap | None = None


def measure(tally: Tally, standard: Standard, labels: list[int] | None = None) -> Fairness:
    metric = standard.metric
    compared = judged_rates(tally, standard, labels)
    values = [metric_value(rate.values[groups], metric) for rate, groups in compared]
    if not values:
        return Fairness(None)
    # Both put NaN first: one undefined rate leaves the metric undefined.
    worst = int(np.argmin(values) if metric.is_ratio else np.argmax(values))
    gap, value = _gap(tally, *compared[worst]), values[worst]
    if np.isnan(value):
        return Fairness(None, gap=gap)
    low, high = _interval(compared, metric)
    low, high = min(low, value), max(high, value)
    clears = standard.meets(low if metric.is_ratio else high)
    return Fairness(value, low, high, standard.meets(value), clears, gap)


def is_fair(tallies: list[Tally], standard: Standard) -> bool:
    return tallies[0].outcomes.flaw is None and all(
        measure(each, standard).meets for each in tallies
    )


def judged_rates(
    tally: Tally, standard: Standard, labels: list[int] | None = None
) -> list[tuple[GroupRate, Array]]:
    """The rates that the metric compares, each with the groups in which it can be judged."""
    rates = tally.rates(standard.metric.rates, labels)
    compared = [(rate, tally.judged(rate, standard.min_group)) for rate in rates]
    return [(rate, groups) for rate, groups in compared if len(groups)]


def worst_of(figures: list[Fairness], metric: Metric) -> float | None:
    values = [each.value for each in figures if each.value is not None]
    if not values or len(values) < len(figures):
        return None
    return min(values) if metric.is_ratio else max(values)


def metric_value(rates: Array, metric: Metric) -> float:
    return float(divide(rates.min(), rates.max()) if metric.is_ratio else np.ptp(rates))


def _gap(tally: Tally, rate: GroupRate, groups: Array) -> Gap:
    order = groups[np.argsort(rate.values[groups], kind="stable")]
    label = None if rate.label is None else tally.outcomes.labels[rate.label]
    return Gap(rate.rate, label, *(tally.attribute.groups[order[end]] for end in (0, -1)))


def _interval(compared: list[tuple[GroupRate, Array]], metric: Metric) -> tuple[float, float]:
    pairs = sum(len(groups) * (len(groups) - 1) // 2 for _, groups in compared)
    cautious, hopeful = (
        np.concatenate([_least_by_pair(rate, groups, z, metric) for rate, groups in compared])
        for z in (Z_95, NormalDist().inv_cdf(1 - _TAIL / pairs))
    )
    if metric.is_ratio:
        return float(cautious.min()), 1 / max(1.0, float(hopeful.max()))
    return max(0.0, float(hopeful.max())), float(-cautious.min())


def _least_by_pair(rate: GroupRate, groups: Array, z: float, metric: Metric) -> Array:
    """For each ordered pair (a, b), the lower bound of a / b or of a - b."""
    first, second = (groups[side] for side in np.nonzero(~np.eye(len(groups), dtype=bool)))
    low, high = rate.bounds(z)
    a, b = rate.values[first], rate.values[second]
    a_doubt, b_doubt = (a - low[first]) ** 2, (high[second] - b) ** 2
    if not metric.is_ratio:
        return a - b - np.sqrt(a_doubt + b_doubt)
    root = np.sqrt(np.maximum((a * b) ** 2 - (a * a - a_doubt) * (b * b - b_doubt), 0))
    return np.nan_to_num(divide(a * a - a_doubt, a * b + root))
