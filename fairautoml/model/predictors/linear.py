"""A linear model, stored as plain numbers."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.base import Predictor, Spec, Store, row_blocks

_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Terms:
    """The terms of a linear model: numbers held to a range, and yes-or-no indicators."""

    number_columns: Array
    low: Array
    high: Array
    squash: bool  # take each number's inverse hyperbolic sine, which tames long tails
    indicator_columns: Array
    indicator_codes: Array  # the category that each indicates, or -1 for a blank number

    def numbers(self, X: Array) -> Array:
        numbers = X[:, self.number_columns]
        numbers = np.clip(np.where(np.isnan(numbers), 0, numbers), self.low, self.high)
        return np.arcsinh(numbers) if self.squash else numbers

    def indicated(self, X: Array) -> Array:
        """For each column that has indicators, the one that is on, or their count if none is."""
        columns, is_number, lookup = self._lookup
        cells = X[:, columns]
        codes = np.where(is_number, np.isnan(cells), np.minimum(cells, lookup.shape[1] - 1))
        return lookup[np.arange(len(columns)), codes.astype(np.intp)]

    @cached_property
    def _lookup(self) -> tuple[Array, Array, Array]:
        columns, places = np.unique(self.indicator_columns, return_inverse=True)
        codes = np.abs(self.indicator_codes)  # a blank number is looked up as 1
        lookup = np.full((len(columns), codes.max(initial=0) + 2), len(codes))
        lookup[places, codes] = np.arange(len(codes))
        return columns, np.isin(columns, self.number_columns), lookup


@dataclass(frozen=True)
class Linear(Predictor):
    terms: Terms
    means: Array
    coefficients: Array  # (terms, outputs)
    intercept: Array  # the score of a row at the means

    @cached_property
    def _parts(self) -> tuple[Array, Array, Array, Array]:
        """The numbers' means and coefficients, then the indicators', with a last of 0 for none."""
        count = len(self.terms.number_columns)
        on = np.vstack([self.coefficients[count:], np.zeros_like(self.intercept)])
        return (
            self.means[:count],
            np.ascontiguousarray(self.coefficients[:count].T),
            self.means[count:],
            on,
        )

    def scores(self, X: Array) -> Array:
        means, weights, shares, on = self._parts
        parts = []
        for block in row_blocks(X, _BLOCK_ROWS):
            # einsum, unlike BLAS, gives a row the same bits alone as in a batch.
            numbers = np.einsum(
                "rt,ot->ro", np.subtract(self.terms.numbers(block), means, order="C"), weights
            )
            parts.append(
                numbers + on[np.ascontiguousarray(self.terms.indicated(block))].sum(axis=1)
            )
        return np.vstack(parts) + (self.intercept - shares @ on[:-1])

    def contributions(self, X: Array) -> Array:
        (means, weights, shares, on), terms = self._parts, self.terms
        values = np.zeros((len(X), X.shape[1] + 1, len(self.intercept)))
        values[:, terms.number_columns] = (terms.numbers(X) - means)[:, :, None] * weights.T
        values[:, np.unique(terms.indicator_columns)] += on[terms.indicated(X)]
        usual = np.zeros(values.shape[1:])
        np.add.at(usual, terms.indicator_columns, shares[:, None] * on[:-1])
        values[:, -1] = self.intercept
        return values - usual

    def save(self, store: Store) -> Spec:
        terms = {name: np.asarray(value).tolist() for name, value in asdict(self.terms).items()}
        return {
            "kind": "linear",
            "terms": terms,
            "means": self.means.tolist(),
            "coefficients": self.coefficients.tolist(),
            "intercept": self.intercept.tolist(),
        }

    @classmethod
    def restore(cls, spec: Spec, store: Store) -> Self:
        saved = spec["terms"]
        terms = Terms(
            np.array(saved["number_columns"], dtype=int),
            np.array(saved["low"]),
            np.array(saved["high"]),
            saved["squash"],
            np.array(saved["indicator_columns"], dtype=int),
            np.array(saved["indicator_codes"], dtype=int),
        )
        return cls(
            terms, *(np.array(spec[name]) for name in ("means", "coefficients", "intercept"))
        )
