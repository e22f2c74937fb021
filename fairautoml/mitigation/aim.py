"""How far past the threshold a mitigation aims.

A model tuned to land on the threshold misses it on new rows half of the time. So the aim is a
stated chance that every pair of groups passes on a new batch, allowing for the sampling error of
both the tuning rows and that batch. "Safety" is that chance as a standard normal score.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr, ndtri, ndtri_exp

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.metrics.pairs import comparisons
from fairautoml.metrics.tally import Tally

PASS_CHANCE = 0.95
BATCH_SHARE = 0.4  # the new batch's size, over that of the rows scored
AIM = float(ndtri(PASS_CHANCE))
SPREAD = (1 + 1 / BATCH_SHARE) ** 0.5  # of a batch's rate about ours, in standard errors
NEAR_ENOUGH = 0.2  # a search by refitting stops this close to the aim

_USABLE_ROOM = 0.9  # a small group's aim stops short of perfect parity, to stay within reach
_SHORT_OF_PARITY = 0.15
_CERTAIN = 20.0


@dataclass(frozen=True)
class Slack:
    """For each ordered pair of rates: how safely the first stays close enough to the second."""

    z: Array
    by_first: Array  # the derivatives of z
    by_second: Array

    def or_if_worse(self, other: "Slack") -> "Slack":
        fields = zip(vars(other).values(), vars(self).values(), strict=True)
        return Slack(*(np.where(other.z < self.z, theirs, own) for theirs, own in fields))


def slack(
    rates: Array, variances: Array, pairs: Array, standard: Standard, slopes: Array | None = None
) -> Slack:
    """`slopes` are the variances' derivatives by the rates."""
    first, second = pairs.T
    slopes = np.zeros(len(rates)) if slopes is None else slopes
    factor, allowance = (
        (standard.threshold, 0) if standard.metric.is_ratio else (1, standard.threshold)
    )
    error = np.sqrt(variances[first] + factor**2 * variances[second]) + 1e-12
    reach = ((1 - factor) * rates[second] + allowance) * _USABLE_ROOM / AIM
    # A threshold of perfect parity leaves no room at all; the floor keeps z finite.
    least = 0.05 * SPREAD * error
    is_capped = (least < reach) & (reach < SPREAD * error)
    spread = np.clip(reach, least, SPREAD * error)
    z = (rates[first] - factor * rates[second] + allowance) / spread
    per_variance = np.where(is_capped, 0, spread / (2 * error**2))
    spread_by_first = per_variance * slopes[first]
    spread_by_second = per_variance * factor**2 * slopes[second]
    spread_by_second += is_capped * (1 - factor) * _USABLE_ROOM / AIM
    return Slack(z, (1 - z * spread_by_first) / spread, (-factor - z * spread_by_second) / spread)


def joint(z: Array) -> tuple[float, Array]:
    """The safety of passing every test at once, and its derivative by each z."""
    z = np.minimum(np.append(z, _CERTAIN), _CERTAIN)
    each = log_ndtr(z)
    safety = float(ndtri_exp(each.sum()))
    log_slopes = (safety**2 - z**2) / 2 + each.sum() - each
    return safety, np.exp(np.minimum(log_slopes, 0))[:-1]


def pair_scores(tallies: list[Tally], standard: Standard) -> dict[tuple[object, ...], float]:
    """The z of every pair that the metric compares, by (attribute, rate, class, pair)."""
    scores: dict[tuple[object, ...], float] = {}
    for tally in tallies:
        for compared in comparisons(tally, standard):
            rate, pairs = compared.rates, compared.pairs
            z = slack(rate.values, rate.variances, pairs, standard).z
            where = (tally.attribute.name, rate.rate, rate.label)
            scores |= {(*where, *pair): each for pair, each in zip(pairs.tolist(), z, strict=True)}
    return scores


def safety(scores: Iterable[float]) -> float:
    return joint(np.fromiter(scores, dtype=float))[0]


def attainable(tallies: list[Tally], standard: Standard) -> float:
    """The safety to aim for: less than `AIM` if, with groups this small, even parity has less.

    Going further would take selecting nearly everyone or no one, at a steep price.
    """
    z = [np.zeros(0)]
    for tally in tallies:
        for compared in comparisons(tally, standard):
            rate = compared.rates
            level = replace(rate, values=np.full(len(rate.values), max(rate.values[-1], 1e-150)))
            z.append(slack(level.values, level.variances, compared.pairs, standard).z)
    return min(AIM, joint(np.concatenate(z))[0] - _SHORT_OF_PARITY)


def surplus(tallies: list[Tally], standard: Standard) -> float:
    """Safety beyond the aim."""
    return safety(pair_scores(tallies, standard).values()) - attainable(tallies, standard)


def is_reached(status: Status, surplus: float) -> bool:
    return status.meets and surplus >= -NEAR_ENOUGH
