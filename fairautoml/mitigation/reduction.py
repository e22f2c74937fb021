"""Reduction: fairlearn's GridSearch, which turns a constraint into relabelled, weighted rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.data.groups import intersect
from fairautoml.metrics.pairs import compared_outcomes
from fairautoml.mitigation.base import Twin
from fairautoml.mitigation.strength import RefittingMitigation
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit


class Reduction(RefittingMitigation):
    """fairlearn's own grid grows as a power of the groups. Ours is a line along the twin's gaps.

    The strength is the largest change in the cost of selecting a row, where an error costs 1.
    """

    name = "Reduction"
    tasks: tuple[str, ...] = ("binary",)
    first_strength = 0.5
    max_strength = 3.0

    def obstacle(self, context: Context, leader: Twin) -> str | None:
        combinations = len(intersect(context.attributes).groups)
        if combinations > limits.MAX_GROUPS:
            return f"it takes {limits.MAX_GROUPS} combinations of groups, not {combinations:,}"
        return None

    def refit(self, context: Context, twin: Twin, plan: Any) -> Callable[[float], CrossFit]:
        from fairlearn import reductions  # not needed in the basic mode

        training, groups = context.training, intersect(context.attributes).codes
        is_parity = context.standard.metric.is_of_everyone
        moment = reductions.DemographicParity() if is_parity else reductions.EqualizedOdds()
        direction = _direction(context, twin, groups, is_parity)

        def cross_fit(labels: Array, weights: Array) -> CrossFit:
            return twin.refitted(replace(training, y=labels).tilted(weights))

        def fit(strength: float) -> CrossFit:
            grid = pd.DataFrame({0: strength * direction})
            search = reductions.GridSearch(_Learner(cross_fit), moment, grid=grid)
            search.fit(np.arange(len(groups))[:, None], training.y, sensitive_features=groups)
            kept = search.predictors_[search.best_idx_]
            # Where every row gets one label, fairlearn fits nothing of ours.
            return kept.result if isinstance(kept, _Learner) else twin.fit

        return fit

    def describe(self, context: Context, plan: Any, strength: float) -> tuple[str, dict[str, Any]]:
        return (
            "fairlearn's GridSearch relabels and weights the rows, changing the cost of selecting "
            f"one by up to {strength:.2g} times that of an error. One predictor is kept."
        ), {}


class _Learner:
    """Lets fairlearn drive a family. Its X holds row numbers."""

    def __init__(self, cross_fit: Callable[[Array, Array], CrossFit]) -> None:
        self._cross_fit = cross_fit

    def fit(self, X: Array, y: pd.Series, sample_weight: pd.Series) -> Self:
        self.result = self._cross_fit(y.to_numpy(), sample_weight.to_numpy())
        return self

    def predict(self, X: Array) -> Array:
        # GridSearch would rank its grid by these. The search for a strength does that here, on
        # held-out scores, so the labels that fairlearn asks for are never read.
        return np.zeros(len(X))


def _direction(context: Context, twin: Twin, groups: Array, is_parity: bool) -> pd.Series:
    """Multipliers at strength 1, indexed as fairlearn has them: (sign, event, group)."""
    training = context.training
    labelled = np.char.add("label=", training.y.astype(str))
    rows = pd.DataFrame({"event": "all" if is_parity else labelled, "group_id": groups})
    outcomes = context.outcomes(twin.fit.scores)
    weights = 1.0 if outcomes.sampling.weights is None else outcomes.sampling.weights
    scored = rows.iloc[training.scored].assign(hits=outcomes.predicted * weights, total=weights)
    scored = scored[compared_outcomes(context.standard.metric, outcomes)[outcomes.truth]]
    cells, events = scored.groupby(["event", "group_id"]), scored.groupby("event")
    gaps = cells.hits.sum() / cells.total.sum() - events.hits.sum() / events.total.sum()
    gaps = gaps.where(cells.size() >= context.standard.min_group, 0)
    shares = rows.value_counts(normalize=True).sort_index()
    signed = shares * gaps.reindex(shares.index, fill_value=0) / (gaps.abs().max() or 1)
    return pd.concat({"+": signed.clip(lower=0), "-": (-signed).clip(lower=0)}, names=["sign"])
