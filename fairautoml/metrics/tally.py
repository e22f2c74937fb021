"""Sums for each group of one attribute, from which every rate follows."""

from collections.abc import Iterable, Sequence
from copy import copy

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import RMSE, Rate
from fairautoml.data.groups import Attribute
from fairautoml.metrics.estimates import Errors, GroupRate, Means, Shares, divide
from fairautoml.metrics.outcomes import Outcomes


class Tally:
    """After the groups come two more entries: the rows with no group, and all rows."""

    def __init__(self, attribute: Attribute, outcomes: Outcomes) -> None:
        self.attribute, self.outcomes = attribute, outcomes
        self.rows = self._sum(attribute.codes)[:, 0]
        self._headcounts: dict[tuple[int, ...], tuple[Array, Array]] = {}
        if count := len(outcomes.labels):
            # By entry, outcome and decision. The last outcome stands for one that is not known.
            self._truth = (
                np.where(outcomes.is_known, outcomes.truth, count).astype(np.int64)
                if outcomes.truth is not None
                else np.full(len(attribute.codes), count)
            )
            cells = (attribute.codes * (count + 1) + self._truth) * count + outcomes.predicted
            self.confusion = self._sum(
                cells, outcomes.sampling.weights, width=(count + 1) * count
            ).reshape(-1, count + 1, count)
        else:
            self._truth = np.where(outcomes.is_known, 0, 1)

    @property
    def people(self) -> Array:
        return self._headcount(range(max(1, len(self.outcomes.labels)) + 1))[0]

    def _sum(self, cells: Array, values: Array | None = None, width: int = 1) -> Array:
        entries = len(self.attribute.groups) + 1
        sums = np.bincount(cells, values, entries * width).reshape(entries, width)
        return np.vstack([sums, sums.sum(axis=0)])

    def _headcount(self, outcomes: Iterable[int]) -> tuple[Array, Array]:
        """Each entry's people and effective size, among the rows with these outcomes."""
        outcomes = tuple(outcomes)
        if outcomes not in self._headcounts:
            sampling, entries = self.outcomes.sampling, len(self.attribute.groups) + 1
            if sampling.is_plain and self.outcomes.labels:  # already counted
                self._headcounts[outcomes] = (self.confusion[:, outcomes].sum(axis=(1, 2)),) * 2
            else:
                codes = np.where(np.isin(self._truth, outcomes), self.attribute.codes, entries)
                people, sizes = sampling.headcounts(codes, entries)
                self._headcounts[outcomes] = (
                    np.append(people, people.sum()),
                    np.append(sizes, sizes.sum()),
                )
        return self._headcounts[outcomes]

    def selected(self, label: int) -> Array:
        """A count of rows, whatever their weights."""
        if self.outcomes.sampling.weights is None:
            return self.confusion[:, :, label].sum(axis=1)
        return self._sum(self.attribute.codes[self.outcomes.predicted == label])[:, 0]

    def mean_where_known(self, values: Array) -> Array:
        is_known, weights = self.outcomes.is_known, self.outcomes.sampling.weights
        weights = is_known * (1.0 if weights is None else weights)
        sums = (self._sum(self.attribute.codes, weights * each)[:, 0] for each in (values, 1))
        return divide(*sums)

    def counts(self, label: int) -> tuple[Array, Array, Array, Array]:
        """True positives, false positives, false negatives and true negatives."""
        known = self.confusion[:, :-1]
        tp = known[:, label, label]
        fp, fn = known[:, :, label].sum(axis=1) - tp, known[:, label].sum(axis=1) - tp
        return tp, fp, fn, known.sum(axis=(1, 2)) - tp - fp - fn

    def shares(self, rate: Rate, label: int) -> Shares:
        count = len(self.outcomes.labels)
        outcomes = [each for each in range(count) if rate.covers(each, label)]
        outcomes += [] if rate.needs_outcomes else [count]
        counts = self.confusion[:, outcomes].sum(axis=1)
        return Shares(
            rate, label, divide(counts[:, label], counts.sum(axis=1)), *self._headcount(outcomes)
        )

    def means(self, rate: Rate, amounts: Array) -> Means:
        """Of an amount that each row has, or each row with an outcome if the rate needs one."""
        is_in = self.outcomes.is_known if rate.needs_outcomes else np.ones(len(amounts), dtype=bool)
        codes, amounts = self.attribute.codes[is_in], amounts[is_in]
        centre, unit = amounts.mean(), np.ptp(amounts) or 1.0  # keeps the squares in range
        weights = self.outcomes.sampling.weights
        weights = np.ones(len(codes)) if weights is None else weights[is_in]
        totals = self._sum(codes, weights)[:, 0]
        mean, mean_square = (
            divide(self._sum(codes, weights * ((amounts - centre) / unit) ** power)[:, 0], totals)
            for power in (1, 2)
        )
        spreads = np.sqrt(np.maximum(mean_square - mean**2, 0)) * unit
        headcount = self._headcount([0] if rate.needs_outcomes else [0, 1])
        return Means(rate, None, mean * unit + centre, *headcount, spreads)

    def errors(self) -> Errors:
        squared = self.means(RMSE, (self.outcomes.truth - self.outcomes.predicted) ** 2)
        own = np.nan_to_num(divide(squared.spreads, squared.values) ** 2)
        # A small group seldom holds the rare large errors, so it borrows the others' tails.
        pooled = np.average(own[:-1], weights=squared.sizes[:-1])
        values = np.sqrt(np.maximum(squared.values, 0))
        return Errors(RMSE, None, values, squared.people, squared.sizes, np.maximum(own, pooled))

    def rates(self, rates: Sequence[Rate], labels: list[int] | None = None) -> list[GroupRate]:
        if self.outcomes.is_regression:
            predicted = self.outcomes.predicted
            return [self.means(rate, predicted) if rate.gives else self.errors() for rate in rates]
        labels = self.outcomes.compared_classes if labels is None else labels
        return [self.shares(rate, label) for label in labels for rate in rates]

    def with_confusion(self, by_group: Array) -> "Tally":
        """The same rows under other decisions, from their counts by group, outcome and decision."""
        other = copy(self)
        other.confusion = np.concatenate([by_group, by_group.sum(axis=0, keepdims=True)])
        return other
