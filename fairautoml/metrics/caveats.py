"""What the metric alone would hide. Each is found only if it is clear beyond sampling error."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.rates import SIGNED_ERROR
from fairautoml.base.standard import Standard
from fairautoml.metrics.pairs import (
    Z_95,
    Comparison,
    clearly_apart,
    comparisons,
    large_groups,
    z_for,
)
from fairautoml.metrics.tally import Tally


@dataclass(frozen=True)
class Lean:
    """A regression that runs too low for one group and too high for another."""

    too_low: str
    too_high: str
    errors: tuple[float, float]  # their mean signed errors


@dataclass(frozen=True)
class Caveats:
    lean: Lean | None
    unknown_misses: bool  # the rows with no value would miss the bar, if they were a group
    cannot_miss: bool  # the rates are too low, or too high, for a difference to miss its bar


def find_caveats(tally: Tally, standard: Standard) -> Caveats:
    compared, unknown = comparisons(tally, standard), np.array([len(tally.attribute.groups)])
    return Caveats(
        lean=_lean(tally, standard),
        unknown_misses=any(
            len(clearly_apart(tally, each.rates, unknown, each.groups, standard))
            for each in compared
            if each.rates.people[-2] >= MIN_SHOWN
        ),
        cannot_miss=bool(compared) and all(_cannot_miss(each, standard) for each in compared),
    )


def _lean(tally: Tally, standard: Standard) -> Lean | None:
    outcomes = tally.outcomes
    if not outcomes.can_measure(SIGNED_ERROR):
        return None
    errors = tally.means(SIGNED_ERROR, outcomes.predicted - outcomes.truth)
    groups = large_groups(errors, standard)
    low, high = (end[groups] for end in errors.bounds(z_for(len(groups))))
    if not len(groups) or high.min() >= 0 or low.max() <= 0:
        return None
    under, over = groups[high.argmin()], groups[low.argmax()]
    names = tally.attribute.groups
    return Lean(
        names[under], names[over], (float(errors.values[under]), float(errors.values[over]))
    )


def _cannot_miss(comparison: Comparison, standard: Standard) -> bool:
    if standard.metric.is_ratio or not comparison.rates.rate.is_share:
        return False
    low, high = (end[comparison.groups] for end in comparison.rates.bounds(Z_95))
    return standard.meets(min(high.max(), 1 - low.min()))
