"""scikit-learn's trees and forests, stored in Treelite's format, which outlives its pickles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.libraries import import_learner
from fairautoml.metrics.scores import logit
from fairautoml.model.predictors.base import Predictor, Spec, Store, row_blocks

treelite = import_learner("treelite")

SMOOTHING = 0.002  # a pure leaf must not claim certainty
_BLOCK_CELLS = 250_000  # copied at a time, so that the copies stay in the processor's cache


def shares_to_scores(shares: Array) -> Array:
    """Scores from the trees' mean leaf values: class shares, or a regression's one number."""
    classes = shares.shape[1]
    if classes == 1:
        return shares
    smoothed = shares * (1 - SMOOTHING) + SMOOTHING / classes
    return logit(smoothed[:, 1:]) if classes == 2 else np.log(smoothed)


def fill_blanks(X: Array, fill: Array) -> Array:
    is_blank = np.isnan(X)
    return np.where(is_blank, fill.astype(X.dtype), X) if is_blank.any() else X


@dataclass(frozen=True)
class Forest(Predictor):
    saved: bytes
    fill: Array  # stands for a blank in each column
    classes: list[int]  # those that the trees saw, by code; [0] for a regression
    width: int  # all classes, seen or not; 1 for a regression
    centre: float
    spread: float

    @cached_property
    def trees(self) -> Any:
        return treelite.Model.deserialize_bytes(self.saved)

    def __reduce__(self) -> tuple[Any, ...]:
        return Forest, (self.saved, self.fill, self.classes, self.width, self.centre, self.spread)

    def _widened(self, values: Array) -> Array:
        wide = np.zeros((*values.shape[:-1], self.width))
        wide[..., self.classes] = values
        return wide

    def _scores(self, shares: Array) -> Array:
        return shares_to_scores(shares) * self.spread + self.centre

    def scores(self, X: Array) -> Array:
        shares = [
            treelite.gtil.predict(
                self.trees, fill_blanks(block, self.fill).astype(float), nthread=1
            )
            for block in row_blocks(X, max(1, _BLOCK_CELLS // X.shape[1]))
        ]
        return self._scores(self._widened(np.concatenate(shares).reshape(len(X), -1)))

    def contributions(self, X: Array) -> Array:
        import shap  # slow to import, and not needed to predict

        trees = [self._plain_tree(number) for number in range(self.trees.num_tree)]
        explainer = shap.TreeExplainer({"trees": trees})
        values = explainer.shap_values(
            fill_blanks(X, self.fill).astype(float), check_additivity=False
        )
        values = self._widened(values.reshape(len(X), X.shape[1], -1))
        base = self._widened(np.reshape(explainer.expected_value, (1, -1)))
        # The trees add up in probability. Stretch each row's values to add up in score.
        base_score = self._scores(base)
        moved = (
            self._scores(np.maximum(base + values.sum(axis=1), 0 if self.width > 1 else -np.inf))
            - base_score
        )
        values = values[:, :, -moved.shape[1] :]
        total = values.sum(axis=1)
        stretch = np.divide(moved, total, out=np.ones_like(total), where=np.abs(total) > 1e-12)
        bases = np.broadcast_to(base_score, (len(X), 1, moved.shape[1]))
        return np.concatenate([values * stretch[:, None], bases], axis=1)

    def _plain_tree(self, number: int) -> dict[str, Array]:
        field = self.trees.get_tree_accessor(number).get_field
        left, values = field("cleft"), field("leaf_value")[:, None]
        if len(vectors := field("leaf_vector")):
            places = field("leaf_vector_begin").astype(int)[:, None] + np.arange(len(self.classes))
            values = vectors[places]
        return {
            "children_left": left,
            "children_right": field("cright"),
            "children_default": left,
            "features": field("split_index"),
            "thresholds": field("threshold"),
            "values": values / self.trees.num_tree,
            "node_sample_weight": field("sum_hess"),
        }

    def save(self, store: Store) -> Spec:
        return {
            "kind": "forest",
            "file": store.add("treelite", self.saved),
            "fill": self.fill.tolist(),
            "classes": self.classes,
            "width": self.width,
            "centre": self.centre,
            "spread": self.spread,
        }

    @classmethod
    def restore(cls, spec: Spec, store: Store) -> Self:
        rest = (spec[name] for name in ("classes", "width", "centre", "spread"))
        return cls(store.members[spec["file"]], np.array(spec["fill"]), *rest)
