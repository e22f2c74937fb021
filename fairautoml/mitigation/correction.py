"""ScoreCorrection: add a weighted sum of P(cell | x) to a model's score. No refit is needed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fairautoml import limits
from fairautoml.arrays import Array
from fairautoml.context import Context
from fairautoml.families.base import CrossFit
from fairautoml.families.lightgbm import LightGBM
from fairautoml.metrics.fairness import measure, worst_of
from fairautoml.metrics.performance import Ranking
from fairautoml.metrics.rates import compared_classes
from fairautoml.metrics.scores import decide, probabilities
from fairautoml.mitigation import margin
from fairautoml.mitigation.base import Inference, Job, Mitigated, Twin
from fairautoml.mitigation.cells import Cell, fitted_cells, judged_cells
from fairautoml.mitigation.multipliers import find_shift
from fairautoml.mitigation.objective import Goal
from fairautoml.scorers.corrected import Corrected, Shift

MAX_CELLS = 40
MAX_WEIGHTS = 200
_TUNING_PARTS = 5
_DRIFT_ROWS = 16_000
_PATH_POINTS = 7


@dataclass(frozen=True)
class CellModel:
    cell: Cell
    fit: CrossFit
    contributions: Array
    member_scores: Array  # (folds, rows, 1): every fold's model on the rows that measure drift


class ScoreCorrection:
    name = "ScoreCorrection"
    tasks: tuple[str, ...] = ("binary", "multiclass")
    least_effort = 0
    refits = False

    def obstacle(self, context: Context) -> str | None:
        cells = len(fitted_cells(context))
        weights = cells * (len(context.labels) - 1)
        if not cells:
            return "no group has enough rows to be estimated"
        if cells > MAX_CELLS or weights > MAX_WEIGHTS:
            return (
                f"it takes {MAX_CELLS} cells and {MAX_WEIGHTS} weights, and these groups and "
                f"classes need {cells:,} and {weights:,}"
            )
        return None

    def preparations(self, context: Context, leader: Twin) -> list[Job]:
        return [partial(_fit_cell, cell=cell) for cell in fitted_cells(context)]

    def apply(self, context: Context, twin: Twin, prepared: list[Any], to_beat: float) -> Mitigated:
        scores, cells = twin.fit.scores, np.hstack([each.fit.scores for each in prepared])
        truth = context.training.y[context.training.scored]
        aim = margin.aim(context.tallies(scores), context.standard)
        goal = _goal(context, twin, aim)
        # Each part is corrected with weights tuned on the others, so the figures stay held out.
        part = np.random.default_rng(context.training.seed).permutation(len(scores)) % _TUNING_PARTS
        corrected = np.empty_like(scores)
        for number in range(_TUNING_PARTS):
            context.training.check_time()
            held = part == number
            shift = find_shift(goal, scores, cells, truth, np.flatnonzero(~held))
            corrected[held] = shift.scores(scores[held], cells[held])
        # Any part's weights serve to measure the drift.
        drift = _drift(context, goal, shift, twin, prepared)
        shift = find_shift(replace(goal, drift=drift), scores, cells, truth, np.arange(len(scores)))

        scorer = Corrected(twin.fit.scorer, [each.fit.scorer for each in prepared], shift)
        of_cells = np.concatenate([each.contributions for each in prepared], axis=2)
        strength = float(np.abs(shift.scores(scores, cells) / shift.scale - scores).mean())
        return Mitigated(
            CrossFit(corrected, scorer, twin.fit.curve),
            strength,
            "Adds to the twin's score a weighted estimate, from the features, of which group each "
            f"person is in. It moves the score by {strength:.2g} on average. Each fifth of the "
            "rows was scored with weights tuned on the others; those that ship were tuned on all.",
            {"cells": len(prepared), "scale": shift.scale},
            shift.contributions(twin.contributions, of_cells),
            _inference(context, prepared, scores, corrected, of_cells @ shift.weights),
        )

    def cost_path(self, context: Context, twin: Twin, prepared: list[Any]) -> list[Array]:
        standard, scores = context.standard, twin.fit.scores
        cells = np.hstack([each.fit.scores for each in prepared])
        now = worst_of(
            [measure(each, standard) for each in context.tallies(scores)], standard.metric
        )
        near_parity = 0.93 if standard.metric.is_ratio else 0.05
        goal, truth = _goal(context, twin, aim=0), context.training.y[context.training.scored]
        path = []
        for bar in np.linspace(now or 0, near_parity, _PATH_POINTS + 1)[1:]:
            context.training.check_time()
            step = replace(goal, standard=replace(standard, threshold=float(bar)))
            shift = find_shift(step, scores, cells, truth, np.arange(len(scores)))
            path.append(shift.scores(scores, cells))
        return path


def _fit_cell(context: Context, cell: Cell) -> CellModel:
    # Squared error keeps the corrected model a plain sum of trees, so SHAP values simply add.
    training = replace(context.training, y=cell.rows(context).astype(float), classes=0)
    booster = LightGBM()
    fit = booster.cross_fit(training, booster.grid(training, min(context.effort, 1))[0])
    members = fit.scorer.member_scores(training.X[training.scored[_drift_places(context)]])
    return CellModel(cell, fit, fit.scorer.contributions(context.explained), np.array(members))


def _goal(context: Context, twin: Twin, aim: float) -> Goal:
    judged = judged_cells(context)
    membership = np.array([cell.rows(context)[context.training.scored] for cell in judged])
    return Goal(
        context.standard,
        membership,
        *_compared_rates(context, judged, membership.sum(axis=1)),
        cutoff=context.cutoff(twin.fit.scores),
        selected_share=context.selected_share,
        aim=aim,
    )


def _drift(
    context: Context, goal: Goal, shift: Shift, twin: Twin, models: list[CellModel]
) -> Array:
    """How each rate of the mean of the folds' models differs from that of one fold's model.

    Held-out scores come from single models, whose noise evens the groups out a little. The mean
    that ships has less noise, and would fall short of its figures unless tuned for this.
    """
    places, training = _drift_places(context), context.training
    cells = np.concatenate([each.member_scores for each in models], axis=2)
    bases = np.array(twin.fit.scorer.member_scores(training.X[training.scored[places]]))

    def rates(base: Array, estimates: Array) -> Array:
        return goal.rates(decide(probabilities(shift.scores(base, estimates)), goal.cutoff), places)

    singly = [rates(bases[fold % len(bases)], each) for fold, each in enumerate(cells)]
    return rates(bases.mean(axis=0), cells.mean(axis=0)) - np.mean(singly, axis=0)


def _drift_places(context: Context) -> Array:
    return context.training.sample(np.arange(len(context.training.scored)), _DRIFT_ROWS)


def _compared_rates(
    context: Context, cells: list[Cell], sizes: Array
) -> tuple[Array, Array, Array]:
    """The cells and the class of each rate that the metric compares, and the pairs compared."""
    attributes, groups = (
        np.array([getattr(c, name) for c in cells]) for name in ("attribute", "group")
    )
    rates: list[Array] = []
    classes, pairs = [], []
    for label in compared_classes(len(context.labels)):
        has_label = np.array([cell.label == label for cell in cells])
        strata = {"selection": np.ones(len(cells), dtype=bool), "tpr": has_label, "fpr": ~has_label}
        for rate in context.standard.metric.rates:
            for attribute in np.unique(attributes):
                own = (attributes == attribute) & strata[rate]
                found = [own & (groups == group) for group in np.unique(groups[own])]
                found = [each for each in found if sizes[each].sum() >= context.standard.min_group]
                pairs.append(margin.ordered_pairs(len(rates) + np.arange(len(found))))
                rates += found
                classes += [label] * len(found)
    return np.array(rates, dtype=float), np.array(classes), np.vstack(pairs)


def _inference(
    context: Context, models: list[CellModel], before: Array, after: Array, contributions: Array
) -> Inference:
    is_changed = context.outcomes(before).predicted != context.outcomes(after).predicted
    auc: dict[str, dict[str, float | None]] = {}
    changed: dict[str, dict[str, float]] = {}
    for number, attribute in enumerate(context.scored_attributes):
        auc[attribute.name], changed[attribute.name] = {}, {}
        for group in np.flatnonzero(attribute.sizes >= limits.MIN_SHOWN_ROWS).tolist():
            name, is_in = attribute.groups[group], attribute.codes == group
            changed[attribute.name][name] = float(is_changed[is_in].mean())
            estimate = _group_estimate(context, models, number, group)
            auc[attribute.name][name] = (
                None if estimate is None else Ranking.of(is_in, estimate).auc
            )
    reliance = np.abs(context.encoder.by_feature(contributions))[:, :-1].mean(axis=(0, 2))
    top = np.argsort(-reliance)[:8].tolist()
    return Inference(auc, changed, {context.encoder.names[i]: float(reliance[i]) for i in top})


def _group_estimate(
    context: Context, models: list[CellModel], attribute: int, group: int
) -> Array | None:
    """P(group | x), up to a constant, from the cells that have a model."""
    own = [each for each in models if each.cell.attribute == attribute]
    inside = [each.fit.scores[:, 0] for each in own if each.cell.group == group]
    outside = [each.fit.scores[:, 0] for each in own if each.cell.group != group]
    cells = [c for c in judged_cells(context) if (c.attribute, c.group) == (attribute, group)]
    if not cells:
        return None
    if len(inside) < len(cells) and outside:  # one of its cells is the implied one
        return -np.sum(outside, axis=0)
    return np.sum(inside, axis=0) if inside else None
