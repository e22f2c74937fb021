"""Boost all folds in step, and stop where their pooled held-out loss is lowest.

Stopping each fold on its own held-out rows would flatter it there. One count of rounds for all
folds leaves next to nothing to overfit.
"""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.metrics.scores import loss
from fairautoml.model.predictors.base import BoostedTrees
from fairautoml.training.families.base import CrossFit, LearningCurve, Params, Training

_STEP = 8  # rounds between looks at the loss; half as many where each grows a tree for each class
_PATIENCE = 2  # looks without a gain
_GAIN = 2e-3  # relative, for each unit of learning rate; less is not worth the time
_BINNING_ROWS = 20_000


class Grower(Protocol):
    def grow(self, rounds: int) -> Array:
        """Add rounds, and return the scores of the watched rows."""

    def save(self, rounds: int) -> bytes: ...


def shared_params(training: Training, mode: Mode) -> Params:
    """What both boosters scale to the table and the mode."""
    rows, columns = training.size, training.X.shape[1]
    pace = 0.25 if rows > 8000 else 0.15 if rows > 2000 else 0.1
    return {
        "learning_rate": round(pace / mode.slowness, 3),
        "max_rounds": mode.max_rounds,
        "max_bin": 255 if training.size_by_class > 2000 and columns <= 50 else 63,
        "column_share": round(
            float(np.clip(3 / (columns * max(1, training.classes / 4)) ** 0.5, 0.1, 0.7)), 2
        ),
        # A split that may group many categories at once finds patterns in noise.
        "max_cat_threshold": 4,
    }


def shared_bins(training: Training, key: tuple[object, ...], make: Callable[[Array], Any]) -> Any:
    """Found once for all folds and fits, by `make` from a sample of the matrix."""
    if key not in training.bins:
        rows = training.sample(np.arange(len(training.X)), _BINNING_ROWS)
        training.bins.setdefault(key, make(training.X[rows]))
    return training.bins[key]


class Booster:
    is_screened_lightly = False
    shipping = "Scored on held-out rows; the model that ships is the mean of the folds' models."

    def lighter(self, params: Params) -> Params:
        rate = round(min(1.5 * params["learning_rate"], 0.3), 3)
        return params | {
            "learning_rate": rate,
            "max_rounds": params["max_rounds"] // 8,
            "max_bin": min(params["max_bin"], 127),
        }


def boost(
    training: Training,
    params: Params,
    start: Callable[[Array, Array], Grower],
    stored_as: type[BoostedTrees],
) -> CrossFit:
    """`start(train, watched)` makes one fold's booster."""
    training.check_time()
    folds, scored = training.folds, training.scored
    seen = training.curve_sample(training.kept(folds[0].train))
    watched = [np.concatenate([seen, folds[0].held]), *(fold.held for fold in folds[1:])]
    growers = [start(training.kept(f.train), rows) for f, rows in zip(folds, watched, strict=True)]
    truth, weights = training.y[scored], training.weights_of(scored)
    if training.tilt is None or weights is None or not weights.any():
        weights = None
    # Weights make the held-out loss noisier, so a small gain means less.
    least_gain = _GAIN * params["learning_rate"] * (1 if weights is None else 4)
    curve = LearningCurve("rounds", [], [], [])
    best_loss, last_gain, gained_at = np.inf, np.inf, 0
    step = _STEP if training.outputs == 1 else _STEP // 2
    for rounds in range(step, params["max_rounds"] + step, step):
        parts = [grower.grow(step).reshape(-1, training.outputs) for grower in growers]
        scores = training.unscaled(np.vstack(parts, dtype=float))
        held = scores[len(seen) :]
        curve.steps.append(rounds)
        curve.training.append(training.loss(seen, scores[: len(seen)]))
        curve.validation.append(training.loss(scored, held))
        # Under a mitigation the weighted loss is the goal, and the plain one may rise.
        goal = (
            curve.validation[-1]
            if weights is None
            else loss(truth, held, training.is_regression, weights)
        )
        if goal < best_loss:
            best_loss, best_rounds, best_scores = goal, rounds, held
        if goal < last_gain * (1 - least_gain):
            last_gain, gained_at = goal, rounds
        if rounds - gained_at >= _PATIENCE * step or training.is_late:
            break
    saved = [grower.save(best_rounds) for grower in growers]
    return CrossFit(best_scores, stored_as(saved, *training.centre_and_spread), curve)
