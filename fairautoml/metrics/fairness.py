"""A fairness metric and its 95% interval, from the groups' rates.

A metric is the worst of many pairs, so its interval is built from the pairs' intervals. The
hopeful end allows for the number of pairs, and so it reaches perfect parity when the groups are
alike.
"""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import Rate
from fairautoml.base.standard import Metric, Standard
from fairautoml.base.status import Status
from fairautoml.metrics.estimates import GroupRate, divide
from fairautoml.metrics.pairs import (
    Z_95,
    Comparison,
    cautious_ends,
    comparisons,
    hopeful_ends,
    is_positive,
    z_for,
)
from fairautoml.metrics.tally import Tally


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
    gap: Gap | None = None  # None if no rate can be judged

    def clearly_misses(self, standard: Standard) -> bool:
        hopeful = self.high if standard.metric.is_ratio else self.low
        return hopeful is not None and not standard.meets(hopeful)


def measure(tally: Tally, standard: Standard, labels: list[int] | None = None) -> Fairness:
    metric = standard.metric
    compared = comparisons(tally, standard, labels)
    if not compared:
        return Fairness(None)
    # The lowest ratio or the largest difference.
    worst_in = min if metric.is_ratio else max
    values = [_pair_values(each, metric) for each in compared]
    value, place = worst_in(((worst_in(v), n) for n, v in enumerate(values)), key=lambda x: x[0])
    worst = compared[place]
    gap = _gap(tally, worst.rates, worst.pairs[(values[place] == value).argmax()])
    if metric.is_ratio and (_selects_nobody(tally, compared) or not is_positive(worst.rates)):
        return Fairness(None, gap=gap)
    z = z_for(sum(len(set(map(frozenset, each.pairs.tolist()))) for each in compared))
    value = float(min(value, 1) if metric.is_ratio else max(value, 0))
    cautious = worst_in(worst_in(cautious_ends(c.rates, c.pairs, Z_95, metric)) for c in compared)
    hopeful = worst_in(worst_in(hopeful_ends(c.rates, c.pairs, z, metric)) for c in compared)
    low, high = (cautious, hopeful) if metric.is_ratio else (hopeful, cautious)
    low, high = float(min(low, value)), float(max(high, value))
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


def _pair_values(comparison: Comparison, metric: Metric) -> Array:
    first, second = comparison.rates.values[comparison.pairs.T]
    if not metric.is_ratio:
        return second - first
    # Rates that are both 0 are equal, as in fairlearn.
    return np.where(second > 0, divide(first, second), np.where(first > 0, np.inf, 1))


def _selects_nobody(tally: Tally, compared: list[Comparison]) -> bool:
    return any(
        each.rates.label is not None and not tally.confusion[each.groups, :, each.rates.label].any()
        for each in compared
    )


def _gap(tally: Tally, rates: GroupRate, pair: Array) -> Gap:
    label = None if rates.label is None else tally.outcomes.labels[rates.label]
    return Gap(rates.rate, label, *(tally.attribute.groups[group] for group in pair))
