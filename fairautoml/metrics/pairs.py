"""Who is compared with whom. The verdict, the slider and every mitigation take their pairs here."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Metric, Standard
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.tally import GroupRate, Tally


@dataclass(frozen=True)
class Comparison:
    """One rate across the groups of one attribute."""

    rates: GroupRate
    groups: Array  # those that are judged
    pairs: Array  # of groups; the first must not fall too far below the second


def comparisons(
    tally: Tally, standard: Standard, labels: list[int] | None = None
) -> list[Comparison]:
    """What the metric compares, leaving out the rates that cannot be judged."""
    rates = tally.rates(standard.metric.rates, labels)
    found = [compare(tally, each, standard) for each in rates]
    return [each for each in found if len(each.pairs)]


def compare(tally: Tally, rates: GroupRate, standard: Standard) -> Comparison:
    groups = large_groups(rates, standard)
    if len(groups) < 2 or is_rare_class(tally, rates.label, standard):
        groups = groups[:0]
    return Comparison(rates, groups, pairs_of(groups))


def large_groups(rates: GroupRate, standard: Standard) -> Array:
    return np.flatnonzero(rates.rows[:-2] >= standard.min_group)


def pairs_of(groups: Array) -> Array:
    return np.array(list(permutations(groups.tolist(), 2)), dtype=int).reshape(-1, 2)


def is_rare_class(tally: Tally, label: int | None, standard: Standard) -> bool:
    """In multiclass, a class that is predicted too seldom to be judged."""
    if label is None or len(tally.outcomes.labels) == 2:
        return False
    return bool(tally.confusion[-1, :, label].sum() < standard.min_group)


def compared_outcomes(metric: Metric, outcomes: Outcomes) -> Array:
    """For each class: whether the rows that have it count in some rate of the metric."""
    rates = [(rate, label) for rate in metric.rates for label in outcomes.compared_classes]
    classes = range(len(outcomes.labels))
    return np.array([any(rate.covers(each, label) for rate, label in rates) for each in classes])
