"""Each group's rates at a range of cut-offs, for the reader to move through."""

from dataclasses import dataclass

import numpy as np

from fairautoml.arrays import Array
from fairautoml.data.groups import Attribute
from fairautoml.metrics.fairness import metric_value
from fairautoml.metrics.performance import defined
from fairautoml.metrics.rates import RATES, Outcomes, divide
from fairautoml.standard import Standard

Rates = dict[str, list[float | None]]  # by name, then cut-off

_SHOWN_RATES = ("selection", "tpr", "fpr", "accuracy")
_MIN_ROWS = 30  # a sweep over fewer would all but list their scores


@dataclass(frozen=True)
class Sweep:
    cutoffs: list[float]
    start: int  # the place of the model's own
    overall: Rates
    rates: dict[str, dict[str, Rates]]  # by attribute, then group
    fairness: dict[str, list[float | None]]  # by attribute, then cut-off


def sweep(
    outcomes: Outcomes, attributes: list[Attribute], cutoff: float, standard: Standard
) -> Sweep:
    # Hundredths, and finer steps around a low cut-off.
    near = np.round(cutoff * np.arange(1, 30) / 10, 4) * (cutoff < 0.15)
    cutoffs = np.union1d(np.arange(1, 100) / 100, near)
    cutoffs = np.sort(np.append(cutoffs[(cutoffs > 0) & (np.abs(cutoffs - cutoff) > 1e-4)], cutoff))
    passed = np.searchsorted(cutoffs, np.asarray(outcomes.probabilities)[:, 1])
    cells = passed * 2 + np.asarray(outcomes.truth)

    def tallies(rows: Array | slice) -> dict[str, tuple[Array, Array]]:
        counts = np.bincount(cells[rows], minlength=2 * len(cutoffs) + 2).reshape(-1, 2)
        above = np.cumsum(counts[::-1], axis=0)[::-1]
        (negatives, positives), (fp, tp) = above[0], above[1:].T
        return {name: RATES[name](tp, fp, positives - tp, negatives - fp) for name in _SHOWN_RATES}

    rates, fairness = {}, {}
    for attribute in attributes:
        by_group = {name: tallies(attribute.codes == i) for i, name in enumerate(attribute.groups)}
        large = [
            name for name, size in zip(by_group, attribute.sizes, strict=True) if size >= _MIN_ROWS
        ]
        rates[attribute.name] = {name: _shares(by_group[name]) for name in large}
        fairness[attribute.name] = _fairness(list(by_group.values()), standard)
    start = int(np.searchsorted(cutoffs, cutoff))
    return Sweep(cutoffs.tolist(), start, _shares(tallies(slice(None))), rates, fairness)


def _shares(tallies: dict[str, tuple[Array, Array]]) -> Rates:
    return {
        name: [defined(share) for share in divide(hits, trials * (trials >= _MIN_ROWS)).round(6)]
        for name, (hits, trials) in tallies.items()
    }


def _fairness(
    groups: list[dict[str, tuple[Array, Array]]], standard: Standard
) -> list[float | None]:
    metric, by_rate = standard.metric, []
    for name in metric.rates:
        judged = [divide(*each[name]) for each in groups if each[name][1][0] >= standard.min_group]
        if len(judged) > 1:
            by_rate.append([metric_value(shares, metric) for shares in np.array(judged).T])
    return [defined(each) for each in (np.min if metric.is_ratio else np.max)(by_rate, axis=0)]
