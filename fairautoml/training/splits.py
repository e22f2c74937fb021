"""Which rows are held out: for the folds, the stand-ins, a forest's bags and the correction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array

_BAG_SHARE = 0.5


@dataclass(frozen=True)
class Fold:
    train: Array
    held: Array


@dataclass(frozen=True)
class Splitter:
    """A person's rows always stay together."""

    seed: int
    people: Array  # each row's, numbered from 0

    def folds(self, count: int, strata: list[Array]) -> list[Fold]:
        """People are dealt out in an order that spreads every stratum evenly."""
        total = int(self.people.max()) + 1
        example = np.empty(total, dtype=int)
        example[self.people] = np.arange(len(self.people))
        keys = [self._shuffle(total), *(each[example] for each in strata)]
        part = np.empty(total, dtype=int)
        part[np.lexsort(keys)] = np.arange(total) % count
        return _folds_of(part[self.people], count)

    def parts(self, rows: Array, count: int) -> list[Fold]:
        """Folds within `rows`, as places among them."""
        people, found = pd.factorize(self.people[rows])
        return _folds_of((self._shuffle(len(found)) % count)[people], count)

    def sample(self, rows: Array, most: int) -> Array:
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(self.seed).choice(rows, most, replace=False))

    def whole_people(self, rows: Array, most: int) -> Array:
        """About so many of `rows`, with all or none of each person's."""
        people = np.unique(self.people[rows])
        chosen = self.sample(people, max(1, most * len(people) // len(rows)))
        return rows[np.isin(self.people[rows], chosen)]

    def bags(self, rows: Array, most: int, count: int) -> Iterator[Array]:
        """For each tree of a forest, how often each row of the table was drawn.

        People are drawn from `rows`, and so few that most trees leave out any one of them.
        """
        people, rng = np.unique(self.people[rows]), np.random.default_rng(self.seed)
        size = max(1, int(len(people) * min(_BAG_SHARE, most / len(rows))))
        total = int(self.people.max()) + 1
        for _ in range(count):
            yield np.bincount(rng.choice(people, size), minlength=total)[self.people]

    def _shuffle(self, count: int) -> Array:
        return np.random.default_rng(self.seed).permutation(count)


def _folds_of(part: Array, count: int) -> list[Fold]:
    return [Fold(np.flatnonzero(part != n), np.flatnonzero(part == n)) for n in range(count)]
