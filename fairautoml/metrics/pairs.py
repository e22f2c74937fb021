"""Who is compared with whom. The verdict, the slider and every mitigation take their pairs here."""

from dataclasses import dataclass
from itertools import permutations
from statistics import NormalDist

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.names import listed, quote, quoted
from fairautoml.base.rates import MEAN_PREDICTION
from fairautoml.base.standard import Metric, Standard
from fairautoml.metrics.estimates import GroupRate, divide
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.tally import Tally

_TAIL = 0.025


def z_for(tests: int) -> float:
    """The standard errors in a 95% interval that allows for so many looks."""
    return NormalDist().inv_cdf(1 - _TAIL / max(1, tests))


Z_95 = z_for(1)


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
    small = np.flatnonzero(
        (rates.people[:-2] >= MIN_SHOWN) & (rates.people[:-2] < standard.min_group)
    )
    groups = np.union1d(groups, clearly_apart(tally, rates, small, groups, standard))
    if len(groups) < 2 or is_rare_class(tally, rates.label, standard):
        groups = groups[:0]
    pairs = compared_pairs(tally, rates, groups, standard)
    return Comparison(rates, groups if len(pairs) else groups[:0], pairs)


def compared_pairs(tally: Tally, rates: GroupRate, groups: Array, standard: Standard) -> Array:
    """Every pair; or with a reference, each other group and that one; or only gaps against them."""
    attribute, pairs = tally.attribute, pairs_of(groups)
    if attribute.reference is None:
        return pairs
    is_reference = np.array([*attribute.groups, None]) == attribute.reference
    if standard.favourable is None:
        return pairs[is_reference[pairs].any(axis=1)]
    if len(tally.outcomes.labels) > 2 and rates.label != standard.favourable:
        return pairs[:0]  # more of a class that is not the wanted one may be good or bad
    is_higher_better = standard.direction(rates.rate, rates.label) > 0
    return pairs[is_reference[pairs[:, int(is_higher_better)]]]


def judged_groups(tally: Tally, standard: Standard) -> Array:
    """The groups that are large enough, and the small ones that count all the same."""
    counted = [each.groups for each in comparisons(tally, standard)]
    return np.unique(
        np.concatenate([np.flatnonzero(tally.people[:-2] >= standard.min_group), *counted])
    )


def large_groups(rates: GroupRate, standard: Standard) -> Array:
    return np.flatnonzero(rates.people[:-2] >= standard.min_group)


def clearly_apart(
    tally: Tally, rates: GroupRate, doubted: Array, others: Array, standard: Standard
) -> Array:
    """Those of `doubted` that miss the bar beside one of `others`, even at the hopeful end."""
    if not len(doubted) or not len(others):
        return doubted[:0]
    pairs = compared_pairs(tally, rates, np.concatenate([doubted, others]), standard)
    pairs = pairs[np.isin(pairs, doubted).sum(axis=1) == 1]
    ends = hopeful_ends(rates, pairs, z_for(len(doubted) * len(others)), standard.metric)
    return np.intersect1d(
        doubted, pairs[np.array([not standard.meets(each) for each in ends], dtype=bool)]
    )


def cautious_ends(rates: GroupRate, pairs: Array, z: float, metric: Metric) -> Array:
    """For each pair, the end of its ratio's or its difference's interval that is least fair."""
    least = _least(rates, pairs, z, metric)
    return least if metric.is_ratio else -least


def hopeful_ends(rates: GroupRate, pairs: Array, z: float, metric: Metric) -> Array:
    least = _least(rates, pairs[:, ::-1], z, metric)
    return 1 / np.maximum(least, 1) if metric.is_ratio else np.maximum(least, 0)


def _least(rates: GroupRate, pairs: Array, z: float, metric: Metric) -> Array:
    """The lower bound of a / b or of a - b, by the method of variance estimates recovery."""
    first, second = pairs.T
    low, high = rates.bounds(z)
    a, b = rates.values[first], rates.values[second]
    a_doubt, b_doubt = (a - low[first]) ** 2, (high[second] - b) ** 2
    if not metric.is_ratio:
        return a - b - np.sqrt(a_doubt + b_doubt)
    root = np.sqrt(np.maximum((a * b) ** 2 - (a * a - a_doubt) * (b * b - b_doubt), 0))
    return np.nan_to_num(divide(a * a - a_doubt, a * b + root))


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


def is_positive(rates: GroupRate) -> bool:
    """A ratio of amounts means nothing unless they are."""
    return rates.rate != MEAN_PREDICTION or not (rates.values[:-2] <= 0).any()


def check_judgeable(tally: Tally, standard: Standard, counts_small_groups: bool) -> None:
    """A small group counts only by how a model treats it, which is not known before training."""
    attribute = tally.attribute
    compared = [
        each.groups if counts_small_groups else large_groups(each.rates, standard)
        for each in comparisons(tally, standard)
    ]
    judged = {attribute.groups[group] for each in compared if len(each) > 1 for group in each}
    need = f"{standard.min_group} people" + " of one outcome" * (not standard.metric.is_of_everyone)
    if standard.metric.is_ratio and not all(map(is_positive, tally.rates(standard.metric.rates))):
        raise FairAutoMLError(
            f"The {standard.metric.name} needs amounts that are positive, but those of a group of "
            f"{quote(attribute.name)} are not, on average. Choose another --metric."
        )
    if attribute.reference is not None and attribute.reference not in judged:
        raise FairAutoMLError(
            f"The reference group {quote(attribute.reference)} cannot be judged: it and one "
            f"other need {need}. Choose another --reference, or lower --min-group."
        )
    if not judged:
        sizes = [
            f"{quote(g)} ({n:,})" for g, n in zip(attribute.groups, tally.people, strict=False)
        ]
        raise FairAutoMLError(
            f"The attribute {quote(attribute.name)} cannot be judged: that takes two groups with "
            f"{need} each, and it has {listed(sizes) or 'none'}. "
            "Add rows, merge groups or lower --min-group."
        )
    if unjudged := [group for group in attribute.underprivileged if group not in judged]:
        raise FairAutoMLError(
            f"The underprivileged group {quoted(unjudged)} cannot be judged: it has fewer than "
            f"{need}. Add rows, merge it with another group or lower --min-group."
        )
