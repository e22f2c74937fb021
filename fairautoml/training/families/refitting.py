"""Cross-fit a family that has no rounds: once for each fold, then once on all rows to ship."""

from collections.abc import Callable

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.base import Predictor
from fairautoml.training.families.base import CrossFit, LearningCurve, Training

SHIPPING = "Scored on held-out rows; the model that ships is a refit across all the folds."


def cross_fit_and_refit(training: Training, fit: Callable[[Array], Predictor]) -> CrossFit:
    held_scores = []
    for fold in training.folds:
        training.check_time()
        predictor = fit(training.kept(fold.train))
        held_scores.append(predictor.scores(training.X[fold.held]))
    if len(training.folds) > 1:
        predictor = fit(training.fitted)
    scores, seen = np.vstack(held_scores), training.curve_sample(training.fitted)
    training_loss = training.loss(seen, predictor.scores(training.X[seen]))
    curve = LearningCurve("", [1], [training_loss], [training.loss(training.scored, scores)])
    if len(training.folds) == 1:
        return CrossFit(scores, predictor, curve)
    # These families learn too little of any one row for its own score to stand out.
    return CrossFit(scores, predictor, curve, predictor.scores(training.X[training.scored]))
