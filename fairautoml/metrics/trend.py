"""Whether a gap between groups changes along a date."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Metric, Standard
from fairautoml.data.groups import Attribute
from fairautoml.metrics.estimates import GroupRate, divide
from fairautoml.metrics.fairness import measure
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import large_groups, pairs_of, z_for
from fairautoml.metrics.tally import Tally

_LOOKS = 20  # as if so many tests were run for each pair, so that false alarms are rare


@dataclass(frozen=True)
class Trend:
    column: str
    attribute: str
    early: float | None  # the metric in the first third of the rows, and in the last
    late: float | None


def find_trend(
    column: str, days: Array, outcomes: Outcomes, attribute: Attribute, standard: Standard
) -> Trend | None:
    if np.isnan(days).all():
        return None
    first, last = np.nanquantile(days, [1 / 3, 2 / 3])
    periods = days <= first, (days >= last) & (days > first)
    if not periods[1].any():
        return None
    early, late = (Tally(attribute.take(rows), outcomes.take(rows)) for rows in periods)
    changes = [np.zeros(0)]
    for before, after in zip(*(t.rates(standard.metric.rates) for t in (early, late)), strict=True):
        groups = np.intersect1d(large_groups(before, standard), large_groups(after, standard))
        (old, old_variance), (new, new_variance) = (
            _gaps(rates, pairs_of(groups), standard.metric) for rates in (before, after)
        )
        changes.append(np.nan_to_num(divide(new - old, np.sqrt(old_variance + new_variance))))
    z = np.concatenate(changes)
    if z.max(initial=0) < z_for(_LOOKS * len(z) // 2):
        return None
    return Trend(
        column, attribute.name, measure(early, standard).value, measure(late, standard).value
    )


def _gaps(rates: GroupRate, pairs: Array, metric: Metric) -> tuple[Array, Array]:
    """Each pair's gap and its variance. For a ratio, the first's part of the two: it is bounded."""
    (a, b), (a_variance, b_variance) = rates.values[pairs.T], rates.variances[pairs.T]
    if not metric.is_ratio:
        return a - b, a_variance + b_variance
    return divide(a, a + b), divide(b**2 * a_variance + a**2 * b_variance, (a + b) ** 4)
