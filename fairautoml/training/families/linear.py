"""Logistic and ridge regression."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.linear import Linear, Terms
from fairautoml.training.families.base import CrossFit, Params, Training
from fairautoml.training.families.refitting import SHIPPING, cross_fit_and_refit

_MAX_CELLS = 3_000_000  # rows × columns in one fit
_MIN_ROWS = 10_000
_MAX_INDICATORS = 1000
_MIN_INDICATOR_ROWS = 10
_NEWTON_COEFFICIENTS = 150  # beyond these, a Newton step costs more than it saves
_UNSEEN_SCORE = -10.0


class LinearFamily:
    name = "Linear"
    shipping = SHIPPING
    is_screened_lightly = True

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        settings = [(10, True), (100, True), (10, False)]
        settings += [(1, True), (30, True), (300, False)]
        settings += [(3, True), (300, True), (1, False), (50, False)]
        return [{"penalty": penalty, "squash_tails": squash} for penalty, squash in settings]

    def lighter(self, params: Params) -> Params:
        return params

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        most = max(_MIN_ROWS, _MAX_CELLS // training.X.shape[1] // training.outputs)
        design = _Design(training, training.sample(training.fitted, most), params)
        return cross_fit_and_refit(training, design.fit)


def _terms(training: Training, rows: Array, squash: bool) -> Terms:
    X = training.X[training.sample(rows, 20_000)]
    numbers = np.flatnonzero(training.category_counts == 0)
    # Held to a range, so that one wild value cannot swing the fit or a prediction.
    values = X[:, numbers]
    is_blank = np.isnan(values)
    ordered, tail = np.sort(np.where(is_blank, 0, values), axis=0), math.ceil((len(X) - 1) / 1000)
    low, high = ordered[tail], ordered[-1 - tail]
    found = [(count, column, -1) for count, column in zip(is_blank.sum(0), numbers, strict=True)]
    for column in np.flatnonzero(training.category_counts):
        counts = np.bincount(X[:, column].astype(int))
        found += [(int(count), column, code) for code, count in enumerate(counts)]
    fewest = min(_MIN_INDICATOR_ROWS, max(1, len(X) // 50))
    common = sorted((each for each in found if each[0] >= fewest), reverse=True)[:_MAX_INDICATORS]
    _, columns, codes = np.array(common, dtype=int).reshape(-1, 3).T
    return Terms(numbers, low.astype(float), high.astype(float), squash, columns, codes)


class _Design:
    """Made once, without the target, for all folds.

    Newton's method starts where the last fold ended. It converges fully, so nothing leaks.
    """

    def __init__(self, training: Training, rows: Array, params: Params) -> None:
        self._training, self._rows, self._penalty = training, rows, params["penalty"]
        self._terms = terms = _terms(training, rows, params["squash_tails"])
        numbers, found = terms.numbers(training.X[rows]), terms.indicated(training.X[rows])
        count = len(terms.indicator_codes)
        ones = (
            np.ones(found.size, dtype=np.float32),
            found.ravel(),
            np.arange(len(rows) + 1) * found.shape[1],
        )
        indicators = sparse.csr_array(ones, (len(rows), count + 1))[:, :count]
        # Numbers get the spread of an even indicator, so that one penalty suits both.
        spreads = 2 * numbers.std(axis=0)
        self._spreads = np.append(np.where(spreads > 1e-9, spreads, 1), np.ones(count))
        self._means = np.append(numbers.mean(axis=0), indicators.mean(axis=0, dtype=float))
        scaled = ((numbers - numbers.mean(axis=0)) / self._spreads[: len(spreads)]).astype(
            np.float32
        )
        self._is_small = len(self._means) * training.outputs <= _NEWTON_COEFFICIENTS
        if self._is_small or count < 2 * len(spreads):
            self._matrix = np.hstack([scaled, indicators.toarray()])
        else:
            self._matrix = sparse.hstack([sparse.csr_array(scaled), indicators], "csr")
        self._ways = np.append(training.monotone[terms.number_columns], np.zeros(count))
        self._logistic: dict[tuple[int, ...], LogisticRegression] = {}  # by the classes seen

    def fit(self, rows: Array) -> Linear:
        is_in = np.isin(self._rows, rows, kind="table")
        matrix, rows, is_free = (
            self._matrix[is_in],
            self._rows[is_in],
            np.ones(len(self._ways), dtype=bool),
        )
        while True:
            coefficients, intercept = self._solve(matrix, rows)
            coefficients[~is_free] = 0
            if not (is_wrong := coefficients[:, 0] * self._ways < 0).any():
                break
            # A term that would move the wrong way is held at 0, and the others are fitted again.
            is_free &= ~is_wrong
            matrix = matrix @ sparse.diags_array(is_free.astype(np.float32))
        numbers = len(self._terms.number_columns)
        at_means = intercept + self._means[numbers:] @ coefficients[numbers:]
        return Linear(self._terms, self._means, coefficients / self._spreads[:, None], at_means)

    def _solve(self, matrix: Any, rows: Array) -> tuple[Array, Array]:
        training = self._training
        response, weights, classes = (
            training.response[rows],
            training.weights_of(rows),
            training.classes,
        )
        if training.is_regression:
            ridge = Ridge(alpha=self._penalty / 4).fit(matrix, response, weights)
            spread = training.centre_and_spread[1]
            return ridge.coef_[:, None].astype(float) * spread, training.unscaled(
                np.array([ridge.intercept_], dtype=float)
            )
        coefficients, intercept = (
            np.zeros((matrix.shape[1], classes)),
            np.full(classes, _UNSEEN_SCORE),
        )
        seen = np.unique(response)
        intercept[seen] = 0
        if len(seen) > 1:
            solver = "newton-cholesky" if self._is_small else "lbfgs"
            fresh = LogisticRegression(
                C=10 / self._penalty, solver=solver, tol=3e-4, warm_start=self._is_small
            )
            model = self._logistic.setdefault(tuple(seen), fresh).fit(matrix, response, weights)
            fitted = seen[1:] if len(seen) == 2 else seen
            coefficients[:, fitted], intercept[fitted] = model.coef_.T, model.intercept_
        if classes == 2:
            return np.diff(coefficients, axis=1), np.diff(intercept)
        return coefficients, intercept
