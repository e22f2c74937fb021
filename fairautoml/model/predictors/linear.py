"""A linear model, stored as plain numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.base import Predictor, Spec, Store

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

    @property
    def columns(self) -> Array:
        """The matrix column behind each term."""
        return np.concatenate([self.number_columns, self.indicator_columns])

    def of(self, X: Array) -> Array:
        numbers = np.clip(np.nan_to_num(X[:, self.number_columns]), self.low, self.high)
        coded = X[:, self.indicator_columns]
        indicators = np.where(
            self.indicator_codes < 0, np.isnan(coded), coded == self.indicator_codes
        )
        return np.hstack([np.arcsinh(numbers) if self.squash else numbers, indicators])


@dataclass(frozen=True)
class Linear(Predictor):
    terms: Terms
    means: Array
    coefficients: Array  # (terms, outputs)
    intercept: Array  # the score of a row at the means

    def scores(self, X: Array) -> Array:
        blocks = (X[start : start + _BLOCK_ROWS] for start in range(0, len(X), _BLOCK_ROWS))
        # einsum, unlike BLAS, gives a row the same bits alone as in a batch.
        weights = np.ascontiguousarray(self.coefficients.T)
        parts = [
            np.einsum(
                "rt,ot->ro", np.subtract(self.terms.of(block), self.means, order="C"), weights
            )
            for block in blocks
        ]
        return np.vstack(parts) + self.intercept

    def contributions(self, X: Array) -> Array:
        centred, columns = self.terms.of(X) - self.means, self.terms.columns
        values = np.zeros((len(X), X.shape[1] + 1, len(self.intercept)))
        for column in np.unique(columns):
            values[:, column] = centred[:, columns == column] @ self.coefficients[columns == column]
        values[:, -1] = self.intercept
        return values

    def save(self, store: Store) -> Spec:
        terms = {name: np.asarray(value).tolist() for name, value in vars(self.terms).items()}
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
