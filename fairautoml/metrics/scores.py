"""From a model's scores to probabilities and loss.

Scores have one column for a regression (the number) and for two classes (the log-odds of the
positive), and otherwise one for each class.
"""

import numpy as np

from fairautoml.base.arrays import Array


def logit(probability: float | Array) -> Array:
    return np.log(probability) - np.log1p(-probability)


def sigmoid(scores: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-scores, 700)))


def probabilities(scores: Array) -> Array:
    if scores.shape[1] == 1:
        positive = sigmoid(scores[:, 0])
        return np.column_stack([1 - positive, positive])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def loss(truth: Array, scores: Array, is_regression: bool, weights: Array | None = None) -> float:
    """RMSE or logloss."""
    if is_regression:
        return float(np.sqrt(np.average((truth - scores[:, 0]) ** 2, weights=weights)))
    if scores.shape[1] == 1:
        of_truth = sigmoid(scores[:, 0] * (2 * truth - 1))
    else:
        of_truth = probabilities(scores)[np.arange(len(truth)), truth]
    return logloss(of_truth, weights)


def logloss(chances_of_truth: Array, weights: Array | None = None) -> float:
    return float(-np.average(np.log(np.maximum(chances_of_truth, 1e-15)), weights=weights))


def baseline_loss(truth: Array, is_regression: bool, weights: Array | None = None) -> float:
    """The loss of always answering with the mean or the base rates."""
    if is_regression:
        mean = np.average(truth, weights=weights)
        return float(np.sqrt(np.average((truth - mean) ** 2, weights=weights)))
    totals = np.bincount(truth, weights)
    shares = totals / totals.sum()
    return logloss(shares, weights=shares)
