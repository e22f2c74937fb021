"""From a model's scores to probabilities, decisions and loss.

Scores have one column for a regression (the number) and for two classes (the log-odds of the
positive), and otherwise one for each class.
"""

import numpy as np

from fairautoml.arrays import Array

_RARE_SHARE = 0.1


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


def decide(chances: Array, cutoff: float | None) -> Array:
    """Class codes: by the cut-off for two classes, else the likeliest."""
    return chances.argmax(axis=1) if cutoff is None else (chances[:, 1] > cutoff).astype(np.int64)


def rare_share(truth: Array) -> float | None:
    """The share of positives, if so few that a cut-off of 0.5 might select nobody."""
    share = float(truth.mean())
    return share if share < _RARE_SHARE else None


def cutoff_selecting(share: float, positive_chances: Array) -> float:
    """The cut-off that selects closest to `share` of the rows, and not none of them."""
    values, counts = np.unique(positive_chances, return_counts=True)
    if len(values) == 1:
        return float(values[0])
    selected = 1 - np.cumsum(counts)[:-1] / len(positive_chances)
    place = int(np.abs(selected - share).argmin())
    return float(values[place : place + 2].mean())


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


def baseline_loss(truth: Array, is_regression: bool) -> float:
    """The loss of always answering with the mean or the base rates."""
    if is_regression:
        return float(truth.std())
    shares = np.bincount(truth) / len(truth)
    return logloss(shares, weights=shares)
