"""A weighted mean of other predictors' scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.base import Predictor, Spec, Store, fold_by_fold


@dataclass(frozen=True)
class Blend(Predictor):
    parts: list[Predictor]
    weights: list[float]

    def scores(self, X: Array) -> Array:
        return self.weighted([each.scores(X) for each in self.parts])

    def member_scores(self, X: Array) -> list[Array]:
        return [
            self.weighted(fold) for fold in fold_by_fold([p.member_scores(X) for p in self.parts])
        ]

    def contributions(self, X: Array) -> Array:
        return self.weighted([each.contributions(X) for each in self.parts])

    def weighted(self, values: Sequence[Array]) -> Array:
        return np.sum([w * each for w, each in zip(self.weights, values, strict=True)], axis=0)

    def save(self, store: Store) -> Spec:
        parts = [each.save(store) for each in self.parts]
        return {"kind": "blend", "parts": parts, "weights": self.weights}

    @classmethod
    def restore(cls, spec: Spec, store: Store) -> Self:
        return cls([store.restore(each) for each in spec["parts"]], spec["weights"])
