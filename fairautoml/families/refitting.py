"""Cross-fit a family that has no rounds: once for each fold, then once on all rows to ship."""

from collections.abc import Callable

import numpy as np

from fairautoml.arrays import Array
from fairautoml.families.base import CrossFit, LearningCurve, Training
from fairautoml.scorers.base import Scorer

SHIPPING = "Scored on held-out rows; the model that ships is a refit on all the training rows."


def cross_fit_and_refit(training: Training, fit: Callable[[Array], Scorer]) -> CrossFit:
    held_scores = []
    for fold in training.folds:
        training.check_time()
        scorer = fit(training.kept(fold.train))
        held_scores.append(scorer.scores(training.X[fold.held]))
    if len(training.folds) > 1:
        scorer = fit(training.fitted)
    scores, seen = np.vstack(held_scores), training.curve_sample(training.fitted)
    training_loss = training.loss(seen, scorer.scores(training.X[seen]))
    curve = LearningCurve("", [1], [training_loss], [training.loss(training.scored, scores)])
    return CrossFit(scores, scorer, curve)
