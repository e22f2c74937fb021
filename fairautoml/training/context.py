"""What every task of a search shares. It is sent to each worker once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairautoml.base.arrays import Array, cutoff_selecting
from fairautoml.base.modes import Mode
from fairautoml.base.standard import Standard
from fairautoml.data.features import Encoder
from fairautoml.data.groups import Attribute
from fairautoml.data.sampling import Sampling
from fairautoml.metrics.decisions import Rule
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.scores import probabilities
from fairautoml.metrics.tally import Tally
from fairautoml.training.families.base import CrossFit, Training

_NEAR_ROWS = 2000


@dataclass(frozen=True)
class Context:
    training: Training
    screening: Training  # cheaper stand-ins, for comparing settings and for quick fits
    quick: Training
    encoder: Encoder
    attributes: list[Attribute]
    sampling: Sampling
    labels: list[str]
    standard: Standard
    rule: Rule
    mode: Mode
    explained: Array  # the rows of the matrix on which SHAP runs

    def cutoff(self, scores: Array) -> float | None:
        return self.rule.cutoff_for(scores, self.scored_sampling.weights)

    def shipped_cutoff(self, fit: CrossFit) -> float | None:
        """The one at which the model that ships selects a set share of new rows.

        The mean of the folds' models is less noisy than each of them, so it puts fewer rows in
        the tails. How many fewer is measured on the rows near the cut-off.
        """
        scores = fit.scores_as_shipped
        cutoff = self.cutoff(scores)
        if self.rule.share is None or cutoff is None or len(self.training.folds) == 1:
            return cutoff
        ranks = np.argsort(-scores[:, 0], kind="stable")
        start = max(0, int((probabilities(scores)[:, 1] > cutoff).sum()) - _NEAR_ROWS // 2)
        rows = self.training.scored[ranks[start : start + _NEAR_ROWS]]
        members, weights = (
            fit.predictor.member_scores(self.training.X[rows]),
            self.training.survey_of(rows),
        )
        if len(members) == 1:
            return cutoff
        selected = np.mean([probabilities(each)[:, 1] > cutoff for each in members], axis=0)
        shipped = probabilities(np.mean(members, axis=0))[:, 1]
        return cutoff_selecting(float(np.average(selected, weights=weights)), shipped, weights)

    def outcomes(self, scores: Array) -> Outcomes:
        truth = self.training.y[self.training.scored]
        outcomes = Outcomes.of(
            truth, scores, self.labels, self.cutoff(scores), self.scored_sampling
        )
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
