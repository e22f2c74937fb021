"""How much evidence rows are: many rows of one person count as one person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.data.cells import NUMERIC_BLANKS, as_text, distinct
from fairautoml.data.table import Column


@dataclass(frozen=True)
class Sampling:
    people: Array | None = None  # each row's person, from 0; None if each row is one

    @classmethod
    def of(cls, keys: Array) -> "Sampling":
        """Rows with one key are one person. A row whose key is -1 is a person of its own."""
        people, found = pd.factorize(np.where(keys < 0, -1 - np.arange(len(keys)), keys))
        return cls(people if len(found) < len(keys) else None)

    def take(self, rows: Array) -> "Sampling":
        return self if self.people is None else Sampling.of(self.people[rows])

    def count(self, rows: int) -> int:
        """The people among all the rows."""
        return rows if self.people is None else int(self.people.max()) + 1

    def first_rows(self, rows: int) -> Array:
        """One row for each person, in the order of their numbers."""
        return np.arange(rows) if self.people is None else np.unique(self.people, True)[1]

    def headcounts(self, codes: Array, count: int) -> tuple[Array, Array]:
        """For each code below `count`: its people, and its effective sample size (Kish's).

        A person's rows are taken to be all alike, which errs on the side of wider intervals.
        """
        totals = np.bincount(codes, minlength=count)[:count]
        if self.people is None:
            return totals, totals
        persons, keys = pd.factorize(self.people * (count + 1) + np.minimum(codes, count))
        own, shares = keys % (count + 1), np.bincount(persons).astype(float)
        squares = np.bincount(own, shares**2, count)[:count]
        return np.bincount(own, minlength=count)[:count], totals**2.0 / np.where(
            squares, squares, 1
        )

    def mean_and_error(self, values: Array) -> tuple[float, float]:
        """The mean of a figure that each row has, and its standard error."""
        mean = float(values.mean())
        pulls = (values - mean) / len(values)
        by_person = pulls if self.people is None else np.bincount(self.people, pulls)
        return mean, float(np.sqrt(by_person @ by_person))


def read_people(column: Column) -> Sampling:
    """An id is matched as spelt, since `a1` and `A1` may be two people."""
    codes, values = distinct(column.cells)
    texts = pd.Series([*map(as_text, values), ""], dtype=object)  # the last stands for nulls
    keys = pd.factorize(texts.mask(texts.str.casefold().isin(NUMERIC_BLANKS)))[0]
    return Sampling.of(keys[codes])
