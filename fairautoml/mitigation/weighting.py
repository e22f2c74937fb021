"""SampleWeighting: refit with more weight on the rows that the model serves worse."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import MEAN_PREDICTION
from fairautoml.metrics.pairs import compared_outcomes, judged_groups
from fairautoml.metrics.scores import logit
from fairautoml.metrics.tally import Tally
from fairautoml.mitigation.base import Twin
from fairautoml.mitigation.strength import RefittingMitigation
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit

_MAX_LOG_WEIGHT = 4.0  # either way; beyond it a few rows would make the whole model


class SampleWeighting(RefittingMitigation):
    name = "SampleWeighting"
    first_strength = 1.5
    max_strength = 16.0

    def refit(self, context: Context, twin: Twin, plan: Any) -> Callable[[float], CrossFit]:
        training = context.training
        direction = log_weights(context, twin.fit.scores)

        def fit(strength: float) -> CrossFit:
            weights = np.exp(np.clip(strength * direction, -_MAX_LOG_WEIGHT, _MAX_LOG_WEIGHT))
            if training.classes:
                # Each class keeps its total weight, or the model would collapse to one answer.
                own = weights if training.survey is None else weights * training.survey
                totals = np.bincount(training.y, own)[training.y]
                weights *= np.bincount(training.y, training.survey)[training.y] / totals
            return twin.refitted(training.tilted(weights))

        return fit

    def describe(self, context: Context, plan: Any, strength: float) -> tuple[str, dict[str, Any]]:
        basis = "by the gaps in the groups' error rates"
        if MEAN_PREDICTION in context.standard.metric.rates:
            basis = "towards higher outcomes in the groups that are predicted less, and the reverse"
        elif context.training.is_regression:
            basis = "by each group's loss"
        elif context.standard.metric.is_of_everyone:
            basis = "so that group and label are independent"
        return f"Training rows are weighted {basis}, raised to the power {strength:.2g}.", {}


def log_weights(context: Context, scores: Array) -> Array:
    """Each row's log weight at strength 1.

    Attributes add up, so a combination of groups with no rows never enters a division.
    """
    training, total = context.training, np.zeros(len(context.training.y))
    for attribute, tally in zip(context.attributes, context.tallies(scores), strict=True):
        is_judged = np.isin(
            np.arange(len(attribute.groups) + 1), judged_groups(tally, context.standard)
        )
        if MEAN_PREDICTION in context.standard.metric.rates:
            total += is_judged[attribute.codes] * _by_amount(tally, training.y, attribute.codes)
            continue
        by_cell = _by_loss(tally) if training.is_regression else _by_cell(tally, context)
        by_cell = np.where(is_judged[:, None], by_cell, 0)
        total += by_cell[attribute.codes, training.y if training.classes else 0]
    return total


def _by_amount(tally: Tally, y: Array, codes: Array) -> Array:
    """For normal outcomes, these weights move each group's mean to the overall one."""
    means = np.nan_to_num(tally.means(MEAN_PREDICTION, tally.outcomes.predicted).values)
    lag = (means[-1] - means)[codes]
    return lag * (y - means[codes] - lag / 2) / (y.var() or 1)


def _by_loss(tally: Tally) -> Array:
    errors = np.maximum(np.nan_to_num(tally.errors().values), 1e-150)
    return 2 * np.log(errors[:-1, None] / errors[-1])


def _by_cell(tally: Tally, context: Context) -> Array:
    """By (group, label). Half a row is added to each count, to keep an empty cell finite."""
    confusion = tally.confusion[:, :-1]
    rows = confusion.sum(axis=2) + 0.5
    metric = context.standard.metric
    if metric.is_of_everyone:
        shares = rows / rows.sum(axis=1, keepdims=True)
        return np.log(shares[-1] / shares[:-1])
    # Each label's own recall, so that gaps of opposite sign do not cancel.
    recall = logit((confusion.diagonal(axis1=1, axis2=2) + 0.5) / (rows + 0.5))
    return (recall[-1] - recall[:-1]) * compared_outcomes(metric, tally.outcomes)
