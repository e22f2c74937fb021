"""Predictions beside what happened."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import Rate
from fairautoml.metrics.decisions import decide
from fairautoml.metrics.scores import baseline_loss, logloss, loss, probabilities


@dataclass(frozen=True)
class Outcomes:
    """Class codes, or numbers if there are no labels."""

    truth: Array | None
    predicted: Array
    labels: list[str]
    probabilities: Array | None = None

    @classmethod
    def of(cls, truth: Array, scores: Array, labels: list[str], cutoff: float | None) -> Self:
        if not labels:
            return cls(truth, scores[:, 0], labels)
        chances = probabilities(scores)
        return cls(truth, decide(chances, cutoff), labels, chances)

    @property
    def is_regression(self) -> bool:
        return not self.labels

    @property
    def compared_classes(self) -> list[int]:
        return [1] if len(self.labels) == 2 else list(range(len(self.labels)))

    def can_measure(self, rate: Rate) -> bool:
        has_rows = self.truth is not None or not rate.needs_outcomes
        return has_rows and rate.is_share != self.is_regression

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
