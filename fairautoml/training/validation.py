"""How a problem is validated, and the cheaper stand-ins for finding settings and strengths."""

from dataclasses import replace

import numpy as np

from fairautoml.base.modes import Mode
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import comparisons
from fairautoml.metrics.tally import Tally
from fairautoml.training.families.base import Family, Training
from fairautoml.training.problem import Problem
from fairautoml.training.splits import Fold, Splitter

_HOLDOUT_PARTS = 5
_UNPILOTED_ROWS = 5000  # a part of so few would tell too little to stand in for them
_PILOT_ROWS = 40_000


def make_training(problem: Problem, mode: Mode, seed: int, deadline: float | None) -> Training:
    rows, people = len(problem.y), problem.sampling.people
    splitter = Splitter(seed, np.arange(rows) if people is None else people)
    strata = [attribute.codes for attribute in problem.attributes]
    strata += [problem.y] if problem.target.labels else []
    if rows > mode.holdout_rows and not _holdout_loses_a_group(problem):
        folds = splitter.folds(_HOLDOUT_PARTS, strata)[:1]
    else:
        folds = splitter.folds(mode.folds, strata)
    categories, classes = problem.encoder.category_counts, len(problem.target.labels)
    return Training(
        problem.X,
        problem.y,
        categories,
        classes,
        folds,
        splitter,
        problem.monotone,
        problem.sampling.weights,
        deadline=deadline,
    )


def for_screening(training: Training, mode: Mode) -> Training:
    """On which to compare a family's settings: the first fold.

    It keeps that fold's size where it can, because fewer rows would favour the simplest setting.
    """
    if len(training.y) <= mode.unscreened_rows:
        return training
    first, most = training.folds[0], mode.screening_rows
    fold = Fold(training.sample(first.train, most), training.sample(first.held, most))
    return replace(training, folds=[fold])


def for_pilots(training: Training) -> Training:
    """On which to find a strength: fitted on a third, scored on the rest."""
    rows = len(training.y)
    if rows <= _UNPILOTED_ROWS:
        return training
    most = min(rows // 3, _PILOT_ROWS)
    fold = training.splitter.fitted_on_part(training.folds[0], most, len(training.scored))
    return replace(training, folds=[fold])


def describe(training: Training) -> str:
    if len(training.folds) == 1:
        return f"one held-out part of {len(training.scored):,} rows"
    return f"{len(training.folds)}-fold cross-validation"


def shipping(family: Family, training: Training) -> str:
    if len(training.folds) == 1:
        return "Fitted on four fifths of the rows and scored on the rest; that same model ships."
    return family.shipping


def _holdout_loses_a_group(problem: Problem) -> bool:
    """Whether a rate that all rows could judge would have too few rows in the held-out part."""
    outcomes = Outcomes(problem.y, problem.y, problem.target.label_names, None, problem.sampling)
    sizes = [
        each.rates.people[each.groups]
        for attribute in problem.attributes
        for each in comparisons(Tally(attribute, outcomes), problem.standard)
    ]
    return any((each < 2 * _HOLDOUT_PARTS * problem.standard.min_group).any() for each in sizes)
