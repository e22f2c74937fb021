"""Each group's rates at a range of cut-offs, for the reader to move through."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import RATES
from fairautoml.base.standard import Standard
from fairautoml.data.groups import Attribute
from fairautoml.metrics.fairness import Fairness, measure
from fairautoml.metrics.groups import share_columns
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.performance import defined
from fairautoml.metrics.tally import Tally

Rates = dict[str, list[float | None]]  # by name, then cut-off


_MIN_ROWS = 30  # a sweep over fewer would all but list their scores


@dataclass(frozen=True)
class Sweep:
    cutoffs: list[float]
    start: int  # the place of the model's own
    overall: Rates
    rates: dict[str, dict[str, Rates]]  # by attribute, then group
    fairness: dict[str, list[Fairness]]  # by attribute, then cut-off


def sweep(
    outcomes: Outcomes, attributes: list[Attribute], cutoff: float, standard: Standard
) -> Sweep:
    # Hundredths, and finer steps around a low cut-off.
    near = np.round(cutoff * np.arange(1, 30) / 10, 4) * (cutoff < 0.15)
    cutoffs = np.union1d(np.arange(1, 100) / 100, near)
    cutoffs = np.sort(np.append(cutoffs[(cutoffs > 0) & (np.abs(cutoffs - cutoff) > 1e-4)], cutoff))
    passed = np.searchsorted(cutoffs, np.asarray(outcomes.probabilities)[:, 1])
    rates, fairness, overall = {}, {}, {}
    for attribute in attributes or [Attribute("", [], np.zeros(len(passed), dtype=int))]:
        tallies = _tallies(Tally(attribute, outcomes), passed, len(cutoffs))
        *by_group, _, overall = _shown_rates(tallies)
        if attribute.groups:
            large = np.flatnonzero(attribute.sizes >= _MIN_ROWS)
            rates[attribute.name] = {attribute.groups[each]: by_group[each] for each in large}
            fairness[attribute.name] = [measure(each, standard) for each in tallies]
    return Sweep(cutoffs.tolist(), int(np.searchsorted(cutoffs, cutoff)), overall, rates, fairness)


def _tallies(tally: Tally, passed: Array, count: int) -> list[Tally]:
    """One for each cut-off, from how many cut-offs each row has passed."""
    shape = (count + 1, len(tally.sizes) - 1, 2)
    places = (passed * shape[1] + tally.attribute.codes) * 2 + np.asarray(tally.outcomes.truth)
    counts = np.bincount(places, minlength=np.prod(shape)).reshape(shape)
    everyone, *selected = np.cumsum(counts[::-1], axis=0)[::-1]
    return [tally.with_confusion(np.stack([everyone - each, each], axis=2)) for each in selected]


def _shown_rates(tallies: list[Tally]) -> list[Rates]:
    """For each entry of the tallies."""
    columns = [share_columns(each, 1) for each in tallies]
    rows = {rate.key: tallies[0].shares(rate, 1).rows for rate in RATES if rate.is_share}
    return [
        {
            name: [
                defined(round(each[name][entry], 6)) if sizes[entry] >= _MIN_ROWS else None
                for each in columns
            ]
            for name, sizes in (rows | {"accuracy": tallies[0].sizes}).items()
        }
        for entry in range(len(tallies[0].sizes))
    ]
