"""Which rows are held out: for the folds, the stand-ins, a forest's bags and the correction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array

_BAG_SHARE = 0.5


@dataclass(frozen=True)
class Fold:
    train: Array
    held: Array


@dataclass(frozen=True)
class Splitter:
    seed: int

    def folds(self, rows: int, count: int, strata: list[Array]) -> list[Fold]:
        """Rows are dealt out in an order that spreads every stratum evenly."""
        part = np.empty(rows, dtype=int)
        part[np.lexsort([self._shuffle(rows), *strata])] = np.arange(rows) % count
        return _folds_of(part, count)

    def parts(self, rows: Array, count: int) -> list[Fold]:
        """Folds within `rows`, as places among them."""
        return _folds_of(self._shuffle(len(rows)) % count, count)

    def sample(self, rows: Array, most: int) -> Array:
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(self.seed).choice(rows, most, replace=False))

    def fitted_on_part(self, fold: Fold, rows: int, most: int, most_held: int) -> Fold:
        """Fitted on some of the fold's training rows, and scored on any of the others."""
        train = self.sample(fold.train, most)
        return Fold(train, self.sample(np.setdiff1d(np.arange(rows), train), most_held))

    def bagging(self, rows: Array, most: int) -> dict[str, Any]:
        """A forest's settings, under which most trees leave out any one row."""
        size = max(1, min(most, int(_BAG_SHARE * len(rows))))
        return {"bootstrap": True, "random_state": self.seed, "max_samples": size}

    def _shuffle(self, count: int) -> Array:
        return np.random.default_rng(self.seed).permutation(count)


def _folds_of(part: Array, count: int) -> list[Fold]:
    return [Fold(np.flatnonzero(part != n), np.flatnonzero(part == n)) for n in range(count)]
