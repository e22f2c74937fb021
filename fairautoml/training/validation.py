"""How a problem is validated, and the cheaper stand-ins for finding settings and strengths."""

import math
from dataclasses import replace

import numpy as np

from fairautoml.base.modes import Mode
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import comparisons
from fairautoml.metrics.tally import Tally
from fairautoml.training.families.base import Family, Training
from fairautoml.training.problem import Problem
from fairautoml.training.splits import Fold, Splitter

# Up to so many rows: the parts that they are dealt into, and how many of those are held out in
# turn. More rows need fewer fits for figures that are as tight.
_FOLDS_BY_ROWS = ((15_000, 5, 5), (35_000, 4, 4), (60_000, 3, 3), (90_000, 5, 2), (math.inf, 5, 1))
_QUICK_ROWS = 4000  # in each fit; a twentieth of a table, if that is more
_MAX_QUICK_ROWS = 20_000


def make_training(problem: Problem, mode: Mode, seed: int, deadline: float | None) -> Training:
    rows, people = len(problem.y), problem.sampling.people
    splitter = Splitter(seed, np.arange(rows) if people is None else people)
    strata = [attribute.codes for attribute in problem.attributes]
    strata += [problem.y] if problem.target.labels else []
    parts, held = next((p, h) for most, p, h in _FOLDS_BY_ROWS if rows <= most * mode.row_scale)
    if held < parts and _holdout_loses_a_group(problem, held / parts):
        parts = held = 3
    if held == _FOLDS_BY_ROWS[0][2]:
        parts = held = mode.folds
    if (
        held > 3
        and rows * _breadth(problem.X.shape[1], len(problem.target.labels))
        > _FOLDS_BY_ROWS[1][0] * mode.row_scale
    ):
        parts = held = 3
    folds = splitter.folds(parts, strata)[:held]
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


def _breadth(columns: int, classes: int) -> float:
    """What a row costs to fit on, beside one of an ordinary table."""
    return max(1, columns / 100) * max(1, classes / 4)


def for_screening(training: Training, mode: Mode) -> Training:
    """On which to compare a family's settings: a sample of the first fold."""
    if len(training.y) <= mode.unscreened_rows:
        return training
    first, most = training.folds[0], _fewer(mode.screening_rows, training)
    fold = Fold(training.sample(first.train, most), training.sample(first.held, most))
    return replace(training, folds=[fold])


def _fewer(rows: int, training: Training) -> int:
    return int(rows / min(3, _breadth(training.X.shape[1], training.classes) ** 0.6))


def for_quick_fits(training: Training) -> Training:
    """For pilots, and for variants that cannot win: the same rows are scored, by small fits."""
    scored = training.scored
    most = _fewer(min(max(len(training.y) // 20, _QUICK_ROWS), _MAX_QUICK_ROWS), training)
    unscored = np.setdiff1d(np.arange(len(training.y)), scored, assume_unique=True)
    if len(unscored) >= most:
        return replace(training, folds=[Fold(training.sample(unscored, most), scored)])
    # Whole folds, so that the scored rows keep their order.
    middle = sum(len(fold.held) for fold in training.folds[: len(training.folds) // 2])
    halves = scored[:middle], scored[middle:]
    trains = (np.sort(np.concatenate([other, unscored])) for other in halves[::-1])
    folds = [
        Fold(training.sample(train, most), held) for train, held in zip(trains, halves, strict=True)
    ]
    return replace(training, folds=folds) if middle else training


def describe(training: Training) -> str:
    if len(training.folds) == 1:
        return f"one held-out part of {len(training.scored):,} rows"
    if len(training.scored) < len(training.y):
        return f"{len(training.folds)} held-out parts of {len(training.scored):,} rows in all"
    return f"{len(training.folds)}-fold cross-validation"


def shipping(family: Family, training: Training) -> str:
    if len(training.folds) == 1:
        return "Fitted on four fifths of the rows and scored on the rest; that same model ships."
    return family.shipping


def _holdout_loses_a_group(problem: Problem, share: float) -> bool:
    """Whether a rate that all rows could judge would have too few rows in the held-out part."""
    outcomes = Outcomes(problem.y, problem.y, problem.target.label_names, None, problem.sampling)
    sizes = [
        each.rates.people[each.groups]
        for attribute in problem.attributes
        for each in comparisons(Tally(attribute, outcomes), problem.standard)
    ]
    return any((each * share < 2 * problem.standard.min_group).any() for each in sizes)
