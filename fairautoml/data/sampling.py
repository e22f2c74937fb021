"""How much evidence rows are: many rows of one person count as one, and weights count too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote
from fairautoml.data.cells import NUMERIC_BLANKS, as_text, distinct
from fairautoml.data.numbers import first_unreadable, read_numbers
from fairautoml.data.table import Column


@dataclass(frozen=True)
class Sampling:
    people: Array | None = None  # each row's person, from 0; None if each row is one
    weights: Array | None = None  # positive, with a mean near 1

    @classmethod
    def of(cls, keys: Array) -> "Sampling":
        """Rows with one key are one person. A row whose key is -1 is a person of its own."""
        people, found = pd.factorize(np.where(keys < 0, -1 - np.arange(len(keys)), keys))
        return cls(people if len(found) < len(keys) else None)

    def take(self, rows: Array) -> "Sampling":
        people = None if self.people is None else Sampling.of(self.people[rows]).people
        return Sampling(people, None if self.weights is None else self.weights[rows])

    def weighted_by(self, weights: Array | None) -> "Sampling":
        return Sampling(self.people, None if weights is None else weights / weights.mean())

    @property
    def is_plain(self) -> bool:
        return self.people is None and self.weights is None

    def mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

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
        totals = np.bincount(codes, self.weights, count)[:count]
        if self.is_plain:
            return totals, totals
        own, shares = codes, np.asarray(self.weights)
        if self.people is not None:
            persons, keys = pd.factorize(self.people * (count + 1) + np.minimum(codes, count))
            own, shares = keys % (count + 1), np.bincount(persons, self.weights).astype(float)
        squares = np.bincount(own, shares**2, count)[:count]
        return np.bincount(own, minlength=count)[:count], totals**2.0 / np.where(
            squares, squares, 1
        )

    def mean_and_error(self, values: Array) -> tuple[float, float]:
        """The mean of a figure that each row has, and its standard error."""
        mean = self.mean(values)
        pulls = (values - mean) * (
            1 / len(values) if self.weights is None else self.weights / self.weights.sum()
        )
        by_person = pulls if self.people is None else np.bincount(self.people, pulls)
        return mean, float(np.sqrt(by_person @ by_person))


def read_people(column: Column) -> Sampling:
    """An id is matched as spelt, since `a1` and `A1` may be two people."""
    codes, values = distinct(column.cells)
    texts = pd.Series([*map(as_text, values), ""], dtype=object)  # the last stands for nulls
    keys = pd.factorize(texts.mask(texts.str.casefold().isin(NUMERIC_BLANKS)))[0]
    return Sampling.of(keys[codes])


def read_weights(column: Column | None) -> Array | None:
    if column is None:
        return None
    weights = read_numbers(column).values()
    if (is_bad := ~np.isfinite(weights) | (weights < 0)).any():
        raise FairAutoMLError(
            f"--weight needs a number of 0 or more in every row, but {quote(column.name)} has "
            f"{first_unreadable(column, is_bad)}. Correct that cell, or remove the row."
        )
    if not weights.any():
        raise FairAutoMLError(f"Every weight in {quote(column.name)} is zero. Name another column.")
    return weights
