"""MCSelection: refit on a part of the rows, chosen by maximal correlation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.names import quote
from fairautoml.metrics.dependence import bin_feature, discretize
from fairautoml.mitigation.base import Twin
from fairautoml.mitigation.selection import sample_order
from fairautoml.mitigation.strength import RefittingMitigation
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit

_TARGET_BINS = 5
_RANKING_ROWS = 20_000
_MAX_CELLS = 100  # each cell of the proxy's table costs an SVD in every batch
_MIN_ROWS = 20


@dataclass(frozen=True)
class Plan:
    order: Array  # every share of the rows is a prefix of this
    feature: str | None  # None for the score that works on the attributes themselves


class MCSelection(RefittingMitigation):
    """The strength is the share of the rows left out."""

    name = "MCSelection"
    variants = ("proxy", "attribute")
    first_strength = 0.35
    max_strength = 0.7

    def plan(self, context: Context, variant: str) -> Plan:
        training = context.training
        labels = training.y if training.classes else discretize(training.y, _TARGET_BINS)
        groups = [attribute.codes for attribute in context.attributes]
        if variant == "proxy":
            feature, bins = _top_proxy(
                context, groups, max(2, _MAX_CELLS // (int(labels.max()) + 1))
            )
            score = sample_order.correlation_drop(bins, labels)
        else:
            feature, score = None, sample_order.dependence_drop(groups, labels)
        rng = np.random.default_rng(training.seed)
        start = sample_order.starting_rows(labels, rng)
        return Plan(
            sample_order.grow(start, len(labels), len(labels) - len(start), score, rng), feature
        )

    def refit(self, context: Context, twin: Twin, plan: Plan) -> Callable[[float], CrossFit]:
        def fit(strength: float) -> CrossFit:
            is_kept = np.zeros(len(plan.order))
            is_kept[_kept(plan, strength)] = 1
            return twin.refitted(context.training.tilted(is_kept))

        return fit

    def describe(self, context: Context, plan: Plan, strength: float) -> tuple[str, dict[str, Any]]:
        kept, rows = len(_kept(plan, strength)), len(plan.order)
        tied = "the attributes themselves"
        if plan.feature is not None:
            tied = f"{quote(plan.feature)}, the feature most tied to the attributes"
        sentence = (
            f"Keeps {kept:,} of the {rows:,} rows ({kept / rows:.0%}), chosen to lower the maximal "
            f"correlation between the target and {tied}."
        )
        score = "attribute" if plan.feature is None else "proxy"
        return sentence, {"score": score, "feature": plan.feature, "rows_kept": kept}


def _kept(plan: Plan, strength: float) -> Array:
    return plan.order[: max(_MIN_ROWS, round((1 - strength) * len(plan.order)))]


def _top_proxy(context: Context, groups: list[Array], most_bins: int) -> tuple[str, Array]:
    training, encoder = context.training, context.encoder
    rows = training.sample(np.arange(len(training.y)), _RANKING_ROWS)
    sampled, columns = [codes[rows] for codes in groups], encoder.starts[:-1]
    is_category = training.category_counts > 0
    ties = [
        sample_order.tie_to_attributes(bin_feature(training.X[rows, at], is_category[at]), sampled)
        for at in columns
    ]
    top = int(np.argmax(ties))
    at = columns[top]
    bins = bin_feature(training.X[:, at], is_category[at], min(10, most_bins))
    return encoder.names[top], np.minimum(bins, most_bins)
