"""The boosters read their scores from the libraries' own running sums. These predict them anew."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tables import FEATURES, people, problem_of

from fairautoml.base.modes import MODES
from fairautoml.metrics.scores import probabilities
from fairautoml.training.families.registry import FAMILIES
from fairautoml.training.validation import for_quick_fits, make_training

BASIC = MODES["basic"]


def training_for(target, rows=700):
    table = people(rows, hours_matter=True)[[*FEATURES, "sex", target]]
    table.loc[::9, "years"] = np.nan
    return make_training(problem_of(table, target), BASIC, 0, None)


def assert_same_answers(training, found, expected):
    as_answers = np.asarray if training.is_regression else probabilities
    np.testing.assert_allclose(as_answers(found), as_answers(expected), atol=1e-4)


@pytest.mark.parametrize("family", ["LightGBM", "XGBoost"])
@pytest.mark.parametrize("target", ["hired", "grade", "pay"])
def test_scores_are_those_of_the_saved_boosters(family, target):
    whole = training_for(target)
    family = FAMILIES[family]
    params = family.grid(whole, BASIC)[0]
    tilted = for_quick_fits(whole).tilted(np.random.default_rng(0).integers(3, size=700) * 1.0)
    for training in (tilted, whole):
        fit = family.cross_fit(training, params)
        by_fold = fit.predictor.member_scores(training.X)
        held = [own[fold.held] for own, fold in zip(by_fold, training.folds, strict=True)]
        assert_same_answers(training, fit.scores, np.vstack(held))
    for found, own in zip(fit.members, by_fold, strict=True):
        assert_same_answers(whole, found, own[whole.scored[whole.probe]])


def test_a_round_that_finds_no_split_does_not_shift_what_is_saved():
    training = training_for("hired", rows=200)
    # Half of the rounds draw only a column that can hardly be split.
    X = np.column_stack([training.X[:, 0], np.arange(200) < 3]).astype(np.float32)
    training = replace(
        training.with_features(X), category_counts=np.zeros(2, int), monotone=np.zeros(2, int)
    )
    family = FAMILIES["LightGBM"]
    fit = family.cross_fit(training, family.grid(training, BASIC)[0] | {"column_share": 0.5})
    by_fold = fit.predictor.member_scores(X)
    held = [own[fold.held] for own, fold in zip(by_fold, training.folds, strict=True)]
    assert_same_answers(training, fit.scores, np.vstack(held))


def test_no_weights_make_a_monotone_lightgbm_step_back():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 3)).round(1), columns=["up", "down", "free"])
    merit = np.sin(2 * table.up) + table.down + table.free + rng.logistic(size=1000)
    problem = problem_of(table.assign(y=merit > 0), "y", (), monotone={"up": "up", "down": "down"})
    training, family = make_training(problem, BASIC, 0, None), FAMILIES["LightGBM"]
    steps = np.unique(training.X[:, 0])
    grid = np.tile(training.X[:60], (len(steps), 1))
    grid[:, 0] = np.repeat(steps, 60)
    for params in family.grid(training, BASIC)[:2] * 10:
        fit = family.cross_fit(training.tilted(np.exp(rng.normal(size=1000))), params)
        for scores in fit.predictor.member_scores(grid):
            assert np.diff(scores.reshape(len(steps), -1), axis=0).min() > -1e-9
