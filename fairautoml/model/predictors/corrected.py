"""A model whose scores are shifted by estimates of who is in which group."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.base import Predictor, Spec, Store, fold_by_fold


@dataclass(frozen=True)
class Shift:
    """scale × score + estimates of P(segment | x) × weights + offset."""

    scale: float
    weights: Array  # (segments, outputs)
    offset: Array

    def scores(self, base: Array, segments: Array) -> Array:
        return self.scale * base + np.einsum("rc,co->ro", segments, self.weights) + self.offset

    def contributions(self, base: Array, segments: Array) -> Array:
        values = self.scale * base + segments @ self.weights
        values[:, -1] += self.offset
        return values


@dataclass(frozen=True)
class Corrected(Predictor):
    base: Predictor
    segments: list[Predictor]
    shift: Shift

    def scores(self, X: Array) -> Array:
        segments = np.hstack([segment.scores(X) for segment in self.segments])
        return self.shift.scores(self.base.scores(X), segments)

    def member_scores(self, X: Array) -> list[Array]:
        folds = fold_by_fold([each.member_scores(X) for each in (self.base, *self.segments)])
        return [self.shift.scores(base, np.hstack(segments)) for base, *segments in folds]

    def contributions(self, X: Array) -> Array:
        segments = np.concatenate([segment.contributions(X) for segment in self.segments], axis=2)
        return self.shift.contributions(self.base.contributions(X), segments)

    def save(self, store: Store) -> Spec:
        return {
            "kind": "corrected",
            "base": self.base.save(store),
            "cells": [segment.save(store) for segment in self.segments],
            "scale": self.shift.scale,
            "weights": self.shift.weights.tolist(),
            "offset": self.shift.offset.tolist(),
        }

    @classmethod
    def restore(cls, spec: Spec, store: Store) -> Self:
        shift = Shift(spec["scale"], np.array(spec["weights"]), np.array(spec["offset"]))
        segments = [store.restore(segment) for segment in spec["cells"]]
        return cls(store.restore(spec["base"]), segments, shift)
