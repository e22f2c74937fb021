"""What every task of a search shares. It is sent to each worker once."""

from dataclasses import dataclass

from fairautoml.arrays import Array
from fairautoml.data.features import Encoder
from fairautoml.data.groups import Attribute
from fairautoml.families.base import Training
from fairautoml.metrics.rates import Outcomes, Tally
from fairautoml.metrics.scores import (
    cutoff_selecting,
    decide,
    probabilities,
    rare_share,
)
from fairautoml.standard import Standard


@dataclass(frozen=True)
class Context:
    training: Training
    screening: Training  # cheaper stand-ins, for comparing settings and for finding strengths
    pilot: Training
    encoder: Encoder
    attributes: list[Attribute]
    labels: list[str]
    standard: Standard
    asked_cutoff: float | None
    effort: int
    explained: Array  # the rows of the matrix on which SHAP runs

    @property
    def selected_share(self) -> float | None:
        """The share of rows that the cut-off must select, where positives are rare."""
        if len(self.labels) != 2 or self.asked_cutoff is not None:
            return None
        return rare_share(self.training.y)

    def cutoff(self, scores: Array) -> float | None:
        if len(self.labels) != 2:
            return None
        if share := self.selected_share:
            return cutoff_selecting(share, probabilities(scores)[:, 1])
        return self.asked_cutoff or 0.5

    def outcomes(self, scores: Array) -> Outcomes:
        truth = self.training.y[self.training.scored]
        return outcomes_of(truth, scores, self.labels, self.cutoff(scores))

    @property
    def scored_attributes(self) -> list[Attribute]:
        return [attribute.take(self.training.scored) for attribute in self.attributes]

    def tallies(self, scores: Array) -> list[Tally]:
        outcomes = self.outcomes(scores)
        return [Tally(attribute, outcomes) for attribute in self.scored_attributes]


def outcomes_of(truth: Array, scores: Array, labels: list[str], cutoff: float | None) -> Outcomes:
    if not labels:
        return Outcomes(truth, scores[:, 0], labels)
    chances = probabilities(scores)
    return Outcomes(truth, decide(chances, cutoff), labels, chances)
