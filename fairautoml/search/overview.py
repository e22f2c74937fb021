"""Figures about a run as a whole: its data, its models' likeness, and the cost of fairness."""

from pathlib import PurePath
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.data.features import DateFeature
from fairautoml.data.groups import UNKNOWN, Attribute
from fairautoml.metrics.decisions import RARE_SHARE
from fairautoml.metrics.dependence import rank_correlations
from fairautoml.metrics.fairness import measure
from fairautoml.metrics.groups import OVERALL
from fairautoml.metrics.performance import defined
from fairautoml.metrics.scores import baseline_loss, probabilities
from fairautoml.metrics.trend import Trend, find_trend
from fairautoml.mitigation.base import Mitigation, Twin
from fairautoml.search.record import CostCurve, CostPoint, DataFacts, GroupFacts
from fairautoml.training.context import Context
from fairautoml.training.problem import Problem

_CORRELATED_VALUES = 10_000


def data_facts(problem: Problem, validation: str) -> DataFacts:
    target = problem.target
    return DataFacts(
        source=PurePath(problem.source).name,  # a path would tell a reader of this machine
        sha256=problem.file_sha256 or problem.fingerprint(),
        hashed="the file" if problem.file_sha256 else "the data as the search saw it",
        rows=len(problem.y),
        people=problem.sampling.count(len(problem.y)),
        target=target.name,
        task=target.task,
        labels=target.label_names,
        validation=validation,
        baseline_loss=baseline_loss(
            problem.y, target.task == "regression", problem.sampling.weights
        ),
        is_rare=target.task == "binary" and problem.sampling.mean(problem.y) < RARE_SHARE,
        role_columns=problem.role_columns,
        groups={each.name: _group_facts(problem, each) for each in problem.attributes},
        columns=problem.columns,
        proxies=problem.proxies,
        notes=problem.notes,
        warnings=problem.warnings,
    )


def _group_facts(problem: Problem, attribute: Attribute) -> list[GroupFacts]:
    classes = len(problem.target.labels)

    def facts(name: str, kind: str, is_in: Array) -> GroupFacts:
        y, rates, sampling = problem.y[is_in], None, problem.sampling.take(is_in)
        if len(y) and sampling.count(len(y)) >= MIN_SHOWN:
            rates = [sampling.mean(y == label) for label in range(classes)] or [sampling.mean(y)]
        return GroupFacts(name, kind, len(y), name in attribute.underprivileged, rates)

    groups = [facts(name, "group", attribute.codes == i) for i, name in enumerate(attribute.groups)]
    unknown = facts(UNKNOWN, "unknown", attribute.codes == len(attribute.groups))
    overall = facts(OVERALL, "overall", np.ones(len(problem.y), dtype=bool))
    return [overall, *groups, *[unknown] * bool(unknown.rows)]


def correlations(scores: list[Array]) -> list[list[float | None]]:
    """Spearman's, between each two models. Beyond two classes, over all classes' probabilities."""
    step = max(1, scores[0].size // _CORRELATED_VALUES)
    values = [
        each[::step] if each.shape[1] == 1 else probabilities(each[::step]) for each in scores
    ]
    matrix = rank_correlations([each.ravel() for each in values])
    return [[defined(value) for value in row] for row in matrix.round(3)]


def trends(context: Context, scores: Array) -> list[Trend]:
    encoder, training, outcomes = context.encoder, context.training, context.outcomes(scores)
    found = [
        find_trend(
            feature.name, training.X[training.scored, start], outcomes, each, context.standard
        )
        for feature, start in zip(encoder.features, encoder.starts, strict=False)
        if isinstance(feature, DateFeature)
        for each in context.scored_attributes
    ]
    return [each for each in found if each]


def cost_curve(
    context: Context, mitigation: Mitigation, name: str, twin: Twin, prepared: list[Any]
) -> CostCurve:
    training = context.training
    points = [
        CostPoint(
            training.loss(training.scored, scores),
            [measure(tally, context.standard).value for tally in context.tallies(scores)],
        )
        for scores in [twin.fit.scores, *mitigation.cost_path(context, twin, prepared)]
        if context.outcomes(scores).flaw is None
    ]
    return CostCurve(name, mitigation.name, points)
