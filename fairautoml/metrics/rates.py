"""Each group's rates, with their sampling error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairautoml.arrays import Array
from fairautoml.data.groups import Attribute
from fairautoml.metrics.scores import baseline_loss, logloss, loss

# Each rate as (hits, trials), from the four confusion counts.
RATES: dict[str, Callable[[Array, Array, Array, Array], tuple[Array, Array]]] = {
    "accuracy": lambda tp, fp, fn, tn: (tp + tn, tp + fp + fn + tn),
    "selection": lambda tp, fp, fn, tn: (tp + fp, tp + fp + fn + tn),
    "tpr": lambda tp, fp, fn, tn: (tp, tp + fn),
    "fnr": lambda tp, fp, fn, tn: (fn, tp + fn),
    "fpr": lambda tp, fp, fn, tn: (fp, fp + tn),
    "tnr": lambda tp, fp, fn, tn: (tn, fp + tn),
    "base": lambda tp, fp, fn, tn: (tp + fn, tp + fp + fn + tn),
}


@dataclass(frozen=True)
class Outcomes:
    """Predictions beside what happened: class codes, or numbers if there are no labels."""

    truth: Array | None
    predicted: Array
    labels: list[str]
    probabilities: Array | None = None

    @property
    def is_regression(self) -> bool:
        return not self.labels

    @property
    def compared_classes(self) -> list[int]:
        return compared_classes(len(self.labels))

    @property
    def loss(self) -> float | None:
        """RMSE or logloss, where the outcomes allow one."""
        if self.truth is None:
            return None
        if self.is_regression:
            return loss(self.truth, self.predicted[:, None], is_regression=True)
        if self.probabilities is None:
            return None
        return logloss(self.probabilities[np.arange(len(self.truth)), self.truth])

    @property
    def flaw(self) -> str | None:
        """Why these predictions cannot be called fair, whatever the groups' rates."""
        if self.predicted.min() == self.predicted.max():
            return "gives everyone the same answer"
        own = self.loss
        if self.truth is None or own is None or own < baseline_loss(self.truth, self.is_regression):
            return None
        return f"does no better than the {'mean' if self.is_regression else 'base rate'}"


def compared_classes(classes: int) -> list[int]:
    return [1] if classes == 2 else list(range(classes))


def divide(top: Array | float, bottom: Array | float) -> Array:
    """NaN where the bottom is zero: 0/0 is undefined."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def share_variance(share: Array, rows: Array) -> Array:
    # The added term keeps a rate of 0 or 1 from passing for certain.
    return divide(share * (1 - share) + divide(0.5, rows), rows)


@dataclass(frozen=True)
class Shares:
    """One proportion, such as the selection rate of one class, in each group."""

    rate: str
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

    rate: str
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

    def shares(self, rate: str, label: int) -> Shares:
        tp = self.confusion[:, label, label]
        fp = self.confusion[:, :, label].sum(axis=1) - tp
        fn = self.confusion[:, label].sum(axis=1) - tp
        hits, trials = RATES[rate](tp, fp, fn, self.sizes - tp - fp - fn)
        return Shares(rate, label, divide(hits, trials), trials)

    def errors(self) -> Errors:
        mean, mean_square = self._moments
        own = np.nan_to_num(divide(mean_square, mean**2) - 1)
        # A small group seldom holds the rare large errors, so it borrows the others' tails.
        pooled = np.average(own[:-1], weights=self.sizes[:-1])
        return Errors("rmse", None, np.sqrt(mean * self._unit), self.sizes, np.maximum(own, pooled))

    def rates(self, names: tuple[str, ...], labels: list[int] | None = None) -> list[GroupRate]:
        if self.outcomes.is_regression:
            return [self.errors()]
        labels = self.outcomes.compared_classes if labels is None else labels
        return [self.shares(name, label) for label in labels for name in names]

    def is_rare_class(self, label: int | None, min_group: int) -> bool:
        """In multiclass, a class that is predicted too seldom to be judged."""
        if label is None or len(self.outcomes.labels) == 2:
            return False
        return bool(self.confusion[-1, :, label].sum() < min_group)

    def judged(self, rate: GroupRate, min_group: int) -> Array:
        """The groups whose rate counts: none, unless there are two to compare."""
        groups = np.flatnonzero(rate.rows[:-2] >= min_group)
        return (
            groups[:0] if len(groups) < 2 or self.is_rare_class(rate.label, min_group) else groups
        )
