"""Predictions beside what happened."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import Rate
from fairautoml.data.sampling import Sampling
from fairautoml.metrics.decisions import decide
from fairautoml.metrics.scores import probabilities

# Standard errors by which a search's loss must beat the base rate's. More than the usual two, as
# the best of many models is chosen.
_CLEARLY_USEFUL = 2.5


@dataclass(frozen=True)
class Outcomes:
    """Class codes, or numbers if there are no labels."""

    truth: Array | None  # where it is not known: -1 for a class, and NaN for a number
    predicted: Array
    labels: list[str]
    probabilities: Array | None = None
    sampling: Sampling = field(default_factory=Sampling)
    stated: Array | None = None  # each class's stated chance, which may be any model's
    is_searched: bool = False  # whether a model is chosen on these rows

    @classmethod
    def of(
        cls,
        truth: Array,
        scores: Array,
        labels: list[str],
        cutoff: float | None,
        sampling: Sampling,
    ) -> Self:
        if not labels:
            return cls(truth, scores[:, 0], labels, None, sampling)
        chances = probabilities(scores)
        return cls(truth, decide(chances, cutoff), labels, chances, sampling, chances)

    def take(self, rows: Array) -> Self:
        truth, chances, stated = (
            None if a is None else a[rows] for a in (self.truth, self.probabilities, self.stated)
        )
        return replace(
            self,
            truth=truth,
            predicted=self.predicted[rows],
            probabilities=chances,
            stated=stated,
            sampling=self.sampling.take(rows),
        )

    @cached_property
    def is_known(self) -> Array:
        if self.truth is None:
            return np.zeros(len(self.predicted), dtype=bool)
        return ~np.isnan(self.truth) if self.is_regression else self.truth >= 0

    @property
    def known(self) -> Self:
        """The rows that have an outcome."""
        return self if self.truth is None or self.is_known.all() else self.take(self.is_known)

    @property
    def is_regression(self) -> bool:
        return not self.labels

    @property
    def compared_classes(self) -> list[int]:
        return [1] if len(self.labels) == 2 else list(range(len(self.labels)))

    @property
    def share_selected(self) -> float:
        """Of two classes. Nobody is selected in another task."""
        return self.sampling.mean(self.predicted) if len(self.labels) == 2 else 0.0

    def can_measure(self, rate: Rate) -> bool:
        has_rows = self.truth is not None or not rate.needs_outcomes
        return has_rows and rate.is_share != self.is_regression

    @cached_property
    def _row_losses(self) -> tuple[Array, Array] | None:
        """Squared errors or loglosses: these predictions', and the mean's or the base rate's."""
        known = self.known
        truth, chances = known.truth, known.probabilities
        if truth is None or (chances is None and not self.is_regression):
            return None
        if chances is None:
            return (truth - known.predicted) ** 2, (truth - known.sampling.mean(truth)) ** 2
        own = chances[np.arange(len(truth)), truth].clip(1e-15)
        totals = np.bincount(truth, known.sampling.weights)
        return -np.log(own), -np.log(totals[truth] / totals.sum())

    @cached_property
    def loss_and_error(self) -> tuple[float, float] | None:
        """RMSE or logloss with its standard error, where the outcomes allow one."""
        if self._row_losses is None:
            return None
        mean, error = self.known.sampling.mean_and_error(self._row_losses[0])
        return (mean**0.5, error / (2 * mean**0.5 or 1)) if self.is_regression else (mean, error)

    @cached_property
    def flaw(self) -> str | None:
        """Why these predictions cannot be called fair, whatever the groups' rates."""
        if self.predicted.min() == self.predicted.max():
            return "gives everyone the same answer"
        if self._row_losses is None:
            return None
        own, baseline = self._row_losses
        gain, error = self.known.sampling.mean_and_error(baseline - own)
        if gain > _CLEARLY_USEFUL * error * self.is_searched:
            return None
        how = "no better" if gain <= 0 else "not clearly better"
        return f"does {how} than the {'mean' if self.is_regression else 'base rate'}"
