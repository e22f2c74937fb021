"""Which rows each model is fitted on, and which it is scored on."""

from dataclasses import replace

import numpy as np

from fairautoml.arrays import Array
from fairautoml.families.base import Fold, Training
from fairautoml.problem import Problem

_FOLDS = (5, 5, 10)  # by effort
_SMALL_ROWS = 5000  # a part of so few would tell too little to stand in for them
_SCREENING_ROWS = 40_000
_HOLDOUT_ROWS = 100_000  # past these, one held-out part gives figures that are tight enough
_HOLDOUT_PARTS = 5


def make_training(problem: Problem, effort: int, seed: int, deadline: float | None) -> Training:
    rows = len(problem.y)
    is_holdout = rows > _HOLDOUT_ROWS * (1 + effort) and not _holdout_loses_a_group(problem)
    count = _HOLDOUT_PARTS if is_holdout else _FOLDS[effort]
    part = np.empty(rows, dtype=int)
    part[_stratified_order(problem, seed)] = np.arange(rows) % count
    folds = [
        Fold(np.flatnonzero(part != number), np.flatnonzero(part == number))
        for number in range(1 if is_holdout else count)
    ]
    categories, classes = problem.encoder.category_counts, len(problem.target.labels)
    return Training(problem.X, problem.y, categories, classes, folds, seed, deadline=deadline)


def for_screening(training: Training, effort: int) -> Training:
    """A cheaper stand-in on which to compare a family's settings: the first fold.

    It keeps that fold's size where it can, because fewer rows would favour the simplest setting.
    """
    if len(training.y) <= _SMALL_ROWS * (1 + effort) ** 2:
        return training
    first, most = training.folds[0], _SCREENING_ROWS * (1 + effort)
    return replace(
        training,
        folds=[Fold(training.sample(first.train, most), training.sample(first.held, most))],
    )


def for_pilots(training: Training) -> Training:
    """A cheaper stand-in on which to find a strength: fitted on a third, scored on the rest."""
    rows = len(training.y)
    if rows <= _SMALL_ROWS:
        return training
    train = training.sample(training.folds[0].train, min(rows // 3, _SCREENING_ROWS))
    held = training.sample(np.setdiff1d(np.arange(rows), train), len(training.scored))
    return replace(training, folds=[Fold(train, held)])


def describe(training: Training) -> str:
    if len(training.folds) == 1:
        return f"one held-out part of {len(training.scored):,} rows"
    return f"{len(training.folds)}-fold cross-validation"


def _stratified_order(problem: Problem, seed: int) -> Array:
    """An order in which dealing the rows out spreads every class and group evenly."""
    shuffle = np.random.default_rng(seed).permutation(len(problem.y))
    keys = [attribute.codes for attribute in problem.attributes]
    keys += [problem.y] if problem.target.labels else []
    return np.lexsort([shuffle, *keys])


def _holdout_loses_a_group(problem: Problem) -> bool:
    """Whether a rate that all rows could judge would have too few rows in the held-out part."""
    least, classes = problem.standard.min_group, len(problem.target.labels)
    for attribute in problem.attributes:
        sizes = attribute.sizes
        if "tpr" in problem.standard.metric.rates:
            cells = np.bincount(attribute.codes * classes + problem.y)
            sizes = cells[: len(attribute.groups) * classes]
        if ((sizes >= least) & (sizes < 2 * _HOLDOUT_PARTS * least)).any():
            return True
    return False
