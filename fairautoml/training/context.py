"""What every task of a search shares. It is sent to each worker once."""

from dataclasses import dataclass

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.base.standard import Standard
from fairautoml.data.features import Encoder
from fairautoml.data.groups import Attribute
from fairautoml.metrics.decisions import Rule
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.tally import Tally
from fairautoml.training.families.base import Training


@dataclass(frozen=True)
class Context:
    training: Training
    screening: Training  # cheaper stand-ins, for comparing settings and for finding strengths
    pilot: Training
    encoder: Encoder
    attributes: list[Attribute]
    labels: list[str]
    standard: Standard
    rule: Rule
    mode: Mode
    explained: Array  # the rows of the matrix on which SHAP runs

    def outcomes(self, scores: Array) -> Outcomes:
        truth = self.training.y[self.training.scored]
        return Outcomes.of(truth, scores, self.labels, self.rule.cutoff_for(scores))

    @property
    def scored_attributes(self) -> list[Attribute]:
        return [attribute.take(self.training.scored) for attribute in self.attributes]

    def tallies(self, scores: Array) -> list[Tally]:
        outcomes = self.outcomes(scores)
        return [Tally(attribute, outcomes) for attribute in self.scored_attributes]
