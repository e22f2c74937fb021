"""A model whose scores are shifted by estimates of who is in which group."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fairautoml import scorers
from fairautoml.arrays import Array
from fairautoml.scorers.base import Scorer, Spec, Store


@dataclass(frozen=True)
class Shift:
    """scale × score + estimates of P(cell | x) × weights + offset."""

    scale: float
    weights: Array  # (cells, outputs)
    offset: Array

    def scores(self, base: Array, cells: Array) -> Array:
        return self.scale * base + np.einsum("rc,co->ro", cells, self.weights) + self.offset

    def contributions(self, base: Array, cells: Array) -> Array:
        values = self.scale * base + cells @ self.weights
        values[:, -1] += self.offset
        return values


@dataclass(frozen=True)
class Corrected(Scorer):
    base: Scorer
    cells: list[Scorer]
    shift: Shift

    def scores(self, X: Array) -> Array:
        cells = np.hstack([cell.scores(X) for cell in self.cells])
        return self.shift.scores(self.base.scores(X), cells)

    def contributions(self, X: Array) -> Array:
        cells = np.concatenate([cell.contributions(X) for cell in self.cells], axis=2)
        return self.shift.contributions(self.base.contributions(X), cells)

    def save(self, store: Store) -> Spec:
        return {
            "kind": "corrected",
            "base": self.base.save(store),
            "cells": [cell.save(store) for cell in self.cells],
            "scale": self.shift.scale,
            "weights": self.shift.weights.tolist(),
            "offset": self.shift.offset.tolist(),
        }

    @classmethod
    def restore(cls, spec: Spec, store: Store) -> Self:
        shift = Shift(spec["scale"], np.array(spec["weights"]), np.array(spec["offset"]))
        cells = [scorers.restore(cell, store) for cell in spec["cells"]]
        return cls(scorers.restore(spec["base"], store), cells, shift)
