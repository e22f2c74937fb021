"""Boost all folds in step, and stop where their pooled held-out loss is lowest.

Stopping each fold on its own held-out rows would flatter it there. One count of rounds for all
folds leaves next to nothing to overfit.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.metrics.scores import loss
from fairautoml.model.predictors.base import BoostedTrees
from fairautoml.training.families.base import CrossFit, LearningCurve, Params, Training
from fairautoml.training.splits import Fold

_STEP = 8  # rounds between looks at the loss; half as many where each grows a tree for each class
_PATIENCE = 2  # looks without a gain
_GAIN = 2e-3  # relative, for each unit of learning rate; less is not worth the time
_BINNING_ROWS = 20_000
_BINNING_CELLS = 3_000_000


class Grower(Protocol):
    def grow(self, rounds: int) -> tuple[Array, Array]:
        """Add rounds. Returns the fitted rows' scores and the held-out rows', by row and output."""

    def save(self, rounds: int) -> bytes: ...


def shared_params(training: Training, mode: Mode) -> Params:
    """What both boosters scale to the table and the mode."""
    rows, columns = training.size, training.X.shape[1]
    pace = 0.25 if rows > 8000 else 0.16 if rows > 2000 else 0.11
    return {
        "learning_rate": round(pace / mode.slowness, 3),
        "max_rounds": mode.max_rounds,
        "max_bin": 255 if training.size_by_class > 2000 and columns <= 50 else 63,
        "column_share": round(
            float(np.clip(3.6 / (columns * max(1, training.classes / 4)) ** 0.5, 0.1, 0.8)), 2
        ),
        # A split that may group many categories at once finds patterns in noise.
        "max_cat_threshold": 4,
    }


def binning_rows(training: Training) -> int:
    """Enough to place the bins' edges."""
    return min(_BINNING_ROWS, max(_BINNING_ROWS // 10, _BINNING_CELLS // training.X.shape[1]))


class Booster:
    is_screened_lightly = False
    shipping = "Scored on held-out rows; the model that ships is the mean of the folds' models."

    def lighter(self, params: Params) -> Params:
        rate = round(min(1.5 * params["learning_rate"], 0.3), 3)
        return params | {"learning_rate": rate, "max_rounds": params["max_rounds"] // 8}


def boost(
    training: Training,
    params: Params,
    start: Callable[[Array, Array], Grower],
    stored_as: type[BoostedTrees],
) -> CrossFit:
    """`start(train, held)` makes one fold's booster. Both lists of rows are sorted."""
    training.check_time()
    folds = [Fold(training.kept(each.train), np.sort(each.held)) for each in training.folds]
    growers = [start(fold.train, fold.held) for fold in folds]
    scored, first = training.scored, folds[0].train
    seen = training.curve_sample(np.arange(len(first)))
    truth, weights = training.y[scored], training.weights_of(scored)
    if training.tilt is None or weights is None or not weights.any():
        weights = None
    # Weights make the held-out loss noisier, so a small gain means less.
    least_gain = _GAIN * params["learning_rate"] * (1 if weights is None else 4)
    curve = LearningCurve("rounds", [], [], [])
    best_loss, last_gain, gained_at = np.inf, np.inf, 0
    step = _STEP if training.outputs == 1 else _STEP // 2
    by_row = np.empty((len(training.y), training.outputs))
    for rounds in range(step, params["max_rounds"] + step, step):
        grown = [grower.grow(step) for grower in growers]
        for fold, (_, of_held) in zip(folds, grown, strict=True):
            by_row[fold.held] = of_held
        held = training.unscaled(by_row[scored])
        curve.steps.append(rounds)
        of_seen = training.unscaled(grown[0][0][seen].astype(float))
        curve.training.append(training.loss(first[seen], of_seen))
        curve.validation.append(training.loss(scored, held))
        # Under a mitigation the weighted loss is the goal, and the plain one may rise.
        goal = (
            curve.validation[-1]
            if weights is None
            else loss(truth, held, training.is_regression, weights)
        )
        if goal < best_loss:
            best_loss, best_rounds, best_scores, best_grown = goal, rounds, held, grown
        if goal < last_gain * (1 - least_gain):
            last_gain, gained_at = goal, rounds
        if rounds - gained_at >= _PATIENCE * step or training.is_late:
            break
    saved = [grower.save(best_rounds) for grower in growers]
    members = [
        _on_probe(training, best_scores, fold.train, of_train)
        for fold, (of_train, _) in zip(folds, best_grown, strict=True)
    ]
    return CrossFit(
        best_scores, stored_as(saved, *training.centre_and_spread), curve, members=members
    )


def _on_probe(training: Training, held: Array, train: Array, of_train: Array) -> Array:
    """One fold's scores on the probe, without predicting: it fitted each row or held it out."""
    rows, scores = training.scored[training.probe], held[training.probe]
    is_fitted = np.isin(rows, train, kind="table")
    places = np.searchsorted(train, rows[is_fitted])
    scores[is_fitted] = training.unscaled(of_train[places].astype(float))
    return scores
