"""Each group's rates, with their sampling error."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import RMSE, Rate
from fairautoml.data.groups import Attribute
from fairautoml.metrics.outcomes import Outcomes


def divide(top: Array | float, bottom: Array | float) -> Array:
    """NaN where the bottom is zero: 0/0 is undefined."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def share_variance(share: Array, rows: Array) -> Array:
    # The added term keeps a rate of 0 or 1 from passing for certain.
    return divide(share * (1 - share) + divide(0.5, rows), rows)


@dataclass(frozen=True)
class Shares:
    """One proportion, such as the selection rate of one class, in each group."""

    rate: Rate
    label: int | None
    values: Array
    rows: Array

    @property
    def variances(self) -> Array:
        return share_variance(self.values, self.rows)

    def bounds(self, z: float) -> tuple[Array, Array]:
        """Wilson's interval."""
        pull = divide(z * z, self.rows)
        centre = (self.values + pull / 2) / (1 + pull)
        half = np.sqrt(pull * (self.values * (1 - self.values) + pull / 4)) / (1 + pull)
        return np.clip(centre - half, 0, self.values), np.clip(centre + half, self.values, 1)


@dataclass(frozen=True)
class Errors:
    """The RMSE in each group."""

    rate: Rate
    label: int | None
    values: Array
    rows: Array
    dispersion: Array  # the variance of squared errors over their squared mean

    @property
    def variances(self) -> Array:
        return self.values**2 * divide(self.dispersion, 4 * self.rows)

    def bounds(self, z: float) -> tuple[Array, Array]:
        """From the gamma distribution that matches the mean squared error's own spread."""
        from scipy.special import gammaincinv, ndtr

        shape = divide(self.rows, np.maximum(self.dispersion, 1e-9))
        low, high = (self.values * np.sqrt(shape / gammaincinv(shape, ndtr(q))) for q in (z, -z))
        return np.minimum(low, self.values), np.maximum(high, self.values)


GroupRate = Shares | Errors


class Tally:
    """Sums for each group of one attribute, from which every rate follows.

    After the groups come two more entries: the rows with no group, and all rows.
    """

    def __init__(self, attribute: Attribute, outcomes: Outcomes) -> None:
        self.attribute, self.outcomes = attribute, outcomes
        self.sizes = self._sum(attribute.codes)[:, 0]
        if outcomes.is_regression:
            squared = (outcomes.truth - outcomes.predicted) ** 2
            self._unit = float(squared.mean()) or 1.0  # keeps fourth powers in range
            self._moments = [
                divide(
                    self._sum(attribute.codes, (squared / self._unit) ** power)[:, 0], self.sizes
                )
                for power in (1, 2)
            ]
        else:
            count = len(outcomes.labels)
            truth = 0 if outcomes.truth is None else outcomes.truth
            cells = (attribute.codes * count + truth) * count + outcomes.predicted
            self.confusion = self._sum(cells, width=count * count).reshape(-1, count, count)

    def _sum(self, cells: Array, weights: Array | None = None, width: int = 1) -> Array:
        entries = len(self.attribute.groups) + 1
        sums = np.bincount(cells, weights, entries * width).reshape(entries, width)
        return np.vstack([sums, sums.sum(axis=0)])

    def counts(self, label: int) -> tuple[Array, Array, Array, Array]:
        """True positives, false positives, false negatives and true negatives."""
        tp = self.confusion[:, label, label]
        fp = self.confusion[:, :, label].sum(axis=1) - tp
        fn = self.confusion[:, label].sum(axis=1) - tp
        return tp, fp, fn, self.sizes - tp - fp - fn

    def shares(self, rate: Rate, label: int) -> Shares:
        outcomes = [each for each in range(self.confusion.shape[1]) if rate.covers(each, label)]
        counts = self.confusion[:, outcomes].sum(axis=1)
        rows = counts.sum(axis=1)
        return Shares(rate, label, divide(counts[:, label], rows), rows)

    def errors(self) -> Errors:
        mean, mean_square = self._moments
        own = np.nan_to_num(divide(mean_square, mean**2) - 1)
        # A small group seldom holds the rare large errors, so it borrows the others' tails.
        pooled = np.average(own[:-1], weights=self.sizes[:-1])
        return Errors(RMSE, None, np.sqrt(mean * self._unit), self.sizes, np.maximum(own, pooled))

    def rates(self, rates: Sequence[Rate], labels: list[int] | None = None) -> list[GroupRate]:
        if self.outcomes.is_regression:
            return [self.errors()]
        labels = self.outcomes.compared_classes if labels is None else labels
        return [self.shares(rate, label) for label in labels for rate in rates]

    def with_confusion(self, by_group: Array) -> "Tally":
        """The same rows under other decisions, from their counts by group, outcome and decision."""
        other = copy(self)
        other.confusion = np.concatenate([by_group, by_group.sum(axis=0, keepdims=True)])
        return other
