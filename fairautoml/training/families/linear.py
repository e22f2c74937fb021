"""Logistic and ridge regression."""

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.linear import Linear, Terms
from fairautoml.training.families.base import CrossFit, Params, Training
from fairautoml.training.families.refitting import SHIPPING, cross_fit_and_refit

_MAX_CELLS = 20_000_000  # rows × terms in one fit
_MAX_INDICATORS = 1000
_MIN_INDICATOR_ROWS = 10
_NEWTON_COEFFICIENTS = 150  # beyond these, a Newton step costs more than it saves
_UNSEEN_SCORE = -10.0


class LinearFamily:
    name = "Linear"
    shipping = SHIPPING

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        settings = [(10, True), (100, True), (10, False)]
        settings += [(1, True), (30, True), (300, False)]
        settings += [(3, True), (300, True), (1, False), (50, False)]
        return [{"penalty": penalty, "squash_tails": squash} for penalty, squash in settings]

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        terms = _terms(training, params["squash_tails"])
        most_rows = _MAX_CELLS // max(1, len(terms.columns))
        return cross_fit_and_refit(
            training, lambda rows: _fit(training, training.sample(rows, most_rows), terms, params)
        )


def _terms(training: Training, squash: bool) -> Terms:
    """Chosen without the target, so they may serve every fold."""
    X = training.X[training.sample(np.arange(len(training.X)), 20_000)]
    numbers = np.flatnonzero(training.category_counts == 0)
    # Held to a range, so that one wild value cannot swing the fit or a prediction.
    low, high = np.quantile(np.nan_to_num(X[:, numbers]), [0.001, 0.999], axis=0, method="nearest")
    found = [(int(np.isnan(X[:, column]).sum()), column, -1) for column in numbers]
    for column in np.flatnonzero(training.category_counts):
        counts = np.bincount(X[:, column].astype(int))
        found += [(int(count), column, code) for code, count in enumerate(counts)]
    fewest = min(_MIN_INDICATOR_ROWS, max(1, len(X) // 50))
    common = sorted((each for each in found if each[0] >= fewest), reverse=True)[:_MAX_INDICATORS]
    _, columns, codes = np.array(common, dtype=int).reshape(-1, 3).T
    return Terms(numbers, low.astype(float), high.astype(float), squash, columns, codes)


def _fit(training: Training, rows: Array, terms: Terms, params: Params) -> Linear:
    design = terms.of(training.X[rows]).astype(np.float32)
    means, spreads = design.mean(axis=0, dtype=float), np.ones(design.shape[1])
    numbers = len(terms.number_columns)
    # Numbers get the spread of an even indicator, so that one penalty suits both.
    spreads[:numbers] = 2 * design[:, :numbers].std(axis=0)
    spreads[spreads < 1e-9] = 1
    design -= means
    design /= spreads
    labels, weights = training.response[rows], training.weights_of(rows)
    ways = np.append(training.monotone[terms.number_columns], np.zeros(len(terms.indicator_codes)))
    while True:
        if training.is_regression:
            ridge = Ridge(alpha=params["penalty"] / 4).fit(design, labels, weights)
            coefficients = ridge.coef_[:, None] * training.centre_and_spread[1]
            intercept = training.unscaled(np.array([ridge.intercept_]))
        else:
            coefficients, intercept = _logistic(design, labels, weights, training.classes, params)
        # A term that would move the wrong way is held at 0, and the others are fitted again.
        coefficients[~design.any(axis=0)] = 0
        if not (is_wrong := coefficients[:, 0] * ways < 0).any():
            break
        design[:, is_wrong] = 0
    return Linear(terms, means, coefficients / spreads[:, None], intercept)


def _logistic(
    design: Array, labels: Array, weights: Array | None, classes: int, params: Params
) -> tuple[Array, Array]:
    coefficients, intercept = np.zeros((design.shape[1], classes)), np.full(classes, _UNSEEN_SCORE)
    seen = np.unique(labels)
    intercept[seen] = 0
    if len(seen) > 1:
        fitted = seen[1:] if len(seen) == 2 else seen
        is_small = design.shape[1] * len(fitted) <= _NEWTON_COEFFICIENTS
        model = LogisticRegression(
            C=10 / params["penalty"], solver="newton-cholesky" if is_small else "lbfgs", tol=3e-4
        ).fit(design, labels, weights)
        coefficients[:, fitted], intercept[fitted] = model.coef_.T, model.intercept_
    if classes == 2:
        return np.diff(coefficients, axis=1), np.diff(intercept)
    return coefficients, intercept
