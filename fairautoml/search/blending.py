"""Blend: the families' best models, weighted on their held-out scores."""

import time

import numpy as np
from scipy.optimize import minimize

from fairautoml.base.arrays import Array
from fairautoml.metrics.scores import probabilities
from fairautoml.mitigation.base import Twin
from fairautoml.model.predictors.base import fold_by_fold
from fairautoml.model.predictors.blend import Blend
from fairautoml.search.candidates import Candidate, unmitigated
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit, LearningCurve, Training

BLEND = "Blend"

_SHIPPING = (
    "Each part is scored on held-out rows; what ships is the same mean of the parts that ship."
)
_MAX_VALUES = 60_000  # rows × outputs on which the weights are found
_LEAST_WEIGHT = 0.06  # a smaller part would cost more to run than it gives


def blend(context: Context, twins: dict[str, Twin]) -> Candidate:
    started, training = time.perf_counter(), context.training
    weights = _weights(training, [each.fit.scores for each in twins.values()])
    names = [name for name, weight in zip(twins, weights, strict=True) if weight]
    parts = [twins[name] for name in names]
    predictor = Blend([each.fit.predictor for each in parts], weights[weights > 0].tolist())
    fits = [each.fit for each in parts]
    scores = predictor.weighted([each.scores for each in fits])
    seen = training.curve_sample(training.fitted)
    # By its members, as joining a booster's folds pays only for many predictions.
    training_loss = training.loss(seen, np.mean(predictor.member_scores(training.X[seen]), axis=0))
    members = fold_by_fold([each.members_on(training.probe) for each in fits])
    fit = CrossFit(
        scores,
        predictor,
        LearningCurve("", [1], [training_loss], [training.loss(training.scored, scores)]),
        predictor.weighted([each.scores_as_shipped for each in fits]),
        [predictor.weighted(fold) for fold in members],
    )
    twin = Twin(
        None,
        {name: round(weight, 3) for name, weight in zip(names, predictor.weights, strict=True)},
        fit,
        predictor.weighted([each.contributions for each in parts]),
    )
    return unmitigated(context, BLEND, BLEND, _SHIPPING, twin, time.perf_counter() - started)


def _weights(training: Training, scores: list[Array]) -> Array:
    """Those with the lowest loss, of all that are 0 or more and add up to 1."""
    places = training.sample(np.arange(len(training.scored)), _MAX_VALUES // training.outputs)
    rows, stack = training.scored[places], np.array([each[places] for each in scores])
    shares = training.survey_of(rows)
    shares = np.full(len(rows), 1 / len(rows)) if shares is None else shares / shares.sum()
    truth = (
        training.y[rows, None]
        if training.outputs == 1
        else np.eye(training.classes)[training.y[rows]]
    )
    unit = min(training.loss(rows, each) for each in stack) or 1.0

    def loss_and_slopes(weights: Array) -> tuple[float, Array]:
        mixed = np.tensordot(weights, stack, 1)
        loss = training.loss(rows, mixed)
        if training.is_regression:
            errors = (mixed - truth) / (loss or 1)
        else:
            errors = probabilities(mixed)[:, -training.outputs :] - truth
        return loss / unit, np.tensordot(stack, errors * shares[:, None], 2) / unit

    weights = np.full(len(scores), 1 / len(scores))
    for _ in range(2):  # the second time without the small parts
        weights = minimize(
            loss_and_slopes,
            weights,
            jac=True,
            method="SLSQP",
            bounds=[(0, float(each > 0)) for each in weights],
            constraints={"type": "eq", "fun": lambda x: x.sum() - 1, "jac": np.ones_like},
            options={"ftol": 1e-7},
        ).x
        weights[weights < min(_LEAST_WEIGHT, weights.max())] = 0
        weights /= weights.sum()
    return weights
