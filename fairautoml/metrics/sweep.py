"""Each group's rates at a range of cut-offs, for the reader to move through."""

from dataclasses import dataclass, replace

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.rates import RATES
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.data.groups import Attribute
from fairautoml.metrics.fairness import Fairness, measure
from fairautoml.metrics.groups import share_columns
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.performance import defined
from fairautoml.metrics.tally import Tally

Rates = dict[str, list[float | None]]  # by name, then cut-off


_MIN_PEOPLE = 30  # a sweep over fewer all but lists their scores, so they must be judged groups


@dataclass(frozen=True)
class Sweep:
    cutoffs: list[float]
    start: int  # the place of the model's own
    overall: Rates
    rates: dict[str, dict[str, Rates]]  # by attribute, then group
    fairness: dict[str, list[Fairness]]  # by attribute, then cut-off


def sweep(
    outcomes: Outcomes,
    attributes: list[Attribute],
    cutoff: float,
    standard: Standard,
    statuses: list[Status],
) -> Sweep:
    """`statuses` are the model's own, for each attribute."""
    # Hundredths, and finer steps around a low cut-off.
    near = np.round(cutoff * np.arange(1, 30) / 10, 4) * (cutoff < 0.15)
    cutoffs = np.union1d(np.arange(1, 100) / 100, near)
    cutoffs = np.sort(np.append(cutoffs[(cutoffs > 0) & (np.abs(cutoffs - cutoff) > 1e-4)], cutoff))
    passed = np.searchsorted(cutoffs, np.asarray(outcomes.probabilities)[:, 1])
    rates, fairness, overall = {}, {}, {}
    start, nobody = int(np.searchsorted(cutoffs, cutoff)), Attribute("", [], np.zeros_like(passed))
    for attribute, status in zip(attributes or [nobody], statuses or [Status.PLAIN], strict=True):
        tallies = _tallies(Tally(attribute, outcomes), passed, len(cutoffs))
        *by_group, _, overall = _shown_rates(tallies, standard)
        if attribute.groups:
            shown = [n for n, each in enumerate(by_group) if each["selection"][start] is not None]
            rates[attribute.name] = {attribute.groups[each]: by_group[each] for each in shown}
            figures = [_measured(each, standard) for each in tallies]
            if figures[start].status is not status:  # it fails for a reason that no cut-off mends
                figures = [replace(each, status=status) for each in figures]
            fairness[attribute.name] = figures
    return Sweep(cutoffs.tolist(), start, overall, rates, fairness)


def _measured(tally: Tally, standard: Standard) -> Fairness:
    fairness = measure(tally, standard)
    gives_one_answer = tally.confusion[-1].sum(axis=0).min() < 1e-9
    return replace(fairness, status=Status.UNFAIR) if gives_one_answer else fairness


def _tallies(tally: Tally, passed: Array, count: int) -> list[Tally]:
    """One for each cut-off, from how many cut-offs each row has passed."""
    shape = (count + 1, len(tally.rows) - 1, 3)
    places = (passed * shape[1] + tally.attribute.codes) * 3 + np.asarray(tally.outcomes.truth)
    counts = np.bincount(places, tally.outcomes.sampling.weights, np.prod(shape)).reshape(shape)
    everyone, *selected = np.cumsum(counts[::-1], axis=0)[::-1]
    return [tally.with_confusion(np.stack([everyone - each, each], axis=2)) for each in selected]


def _shown_rates(tallies: list[Tally], standard: Standard) -> list[Rates]:
    """For each entry of the tallies."""
    columns, least = (
        [share_columns(each, 1) for each in tallies],
        max(MIN_SHOWN, min(standard.min_group, _MIN_PEOPLE)),
    )
    people = {rate.key: tallies[0].shares(rate, 1).people for rate in RATES if rate.is_share}
    return [
        {
            name: [
                defined(round(each[name][entry], 6)) if counts[entry] >= least else None
                for each in columns
            ]
            for name, counts in (people | {"accuracy": tallies[0].people}).items()
        }
        for entry in range(len(tallies[0].rows))
    ]
