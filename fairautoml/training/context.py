"""What every task of a search shares. It is sent to each worker once."""

from dataclasses import dataclass, replace
from functools import cached_property

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.base.standard import Standard
from fairautoml.data.features import Encoder
from fairautoml.data.groups import Attribute
from fairautoml.data.sampling import Sampling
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
    sampling: Sampling
    labels: list[str]
    standard: Standard
    rule: Rule
    mode: Mode
    explained: Array  # the rows of the matrix on which SHAP runs

    def outcomes(self, scores: Array) -> Outcomes:
        truth = self.training.y[self.training.scored]
        cutoff = self.rule.cutoff_for(scores)
        outcomes = Outcomes.of(truth, scores, self.labels, cutoff, self.scored_sampling)
        return replace(outcomes, is_searched=True)

    @cached_property
    def scored_attributes(self) -> list[Attribute]:
        return [attribute.take(self.training.scored) for attribute in self.attributes]

    @cached_property
    def scored_sampling(self) -> Sampling:
        return self.sampling.take(self.training.scored)

    def tallies(self, scores: Array) -> list[Tally]:
        outcomes = self.outcomes(scores)
        return [Tally(attribute, outcomes) for attribute in self.scored_attributes]
