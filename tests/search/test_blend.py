import numpy as np
import pytest
from sklearn.metrics import log_loss
from tables import hiring, problem_of, quick, scores_table

from fairautoml.base.modes import MODES
from fairautoml.metrics.scores import logit
from fairautoml.training.validation import for_quick_fits, make_training


def bent(rows, seed):
    """Partly linear and partly a step, so that no one family has it all."""
    table, rng = scores_table(rows, seed), np.random.default_rng(seed + 7)
    score = table.filter(regex=r"x[0-3]").sum(axis=1) + 2.5 * ((table.x4 > 0) ^ (table.x5 > 0))
    return table.assign(y=(score - 1.2 > rng.logistic(size=rows)) * 1)


def test_the_blend_is_its_parts_weighted_mean_and_beats_them_on_fresh_rows():
    search = quick(bent(1200, 0), "y", None, families="Linear,RandomForest,ExtraTrees,Blend")
    fresh = bent(20_000, 1)
    weights = search.run_.record.model("Blend").params
    chances = {name: each.predict_proba(fresh)[:, 1] for name, each in search.run_.models.items()}
    assert search.best_name_ == "Blend"
    assert len(weights) > 1
    assert sum(weights.values()) == pytest.approx(1, abs=0.003)
    mean = sum(weight * logit(chances[name]) for name, weight in weights.items())
    np.testing.assert_allclose(logit(chances["Blend"]), mean, atol=0.02)
    assert min(chances, key=lambda name: log_loss(fresh.y, chances[name])) == "Blend"


def test_it_has_a_correction_and_families_can_leave_it_out():
    options = {"mitigations": None, "threshold": 0.9}
    board = quick(hiring(), families="Linear,LightGBM,blend", **options).leaderboard_
    assert set(board.query("family == 'Blend'").name) == {"Blend", "Blend__ScoreCorrection"}
    assert "Blend" not in set(quick(hiring(), families="Linear,DecisionTree").leaderboard_.family)
    assert "Blend skipped: it needs two models" in quick(hiring(), families="Linear,Blend").verdict_


@pytest.mark.parametrize("rows", [20_000, 50_000, 70_000, 120_000])
def test_quick_fits_score_the_same_rows_without_being_fitted_on_them(rows):
    training = make_training(problem_of(hiring(rows)), MODES["basic"], 0, None)
    cheap = for_quick_fits(training)
    np.testing.assert_array_equal(cheap.scored, training.scored)
    assert len(training.scored) >= 20_000
    assert cheap.size < training.size / 3
    assert not any(np.isin(fold.train, fold.held).any() for fold in cheap.folds)


def test_a_variant_that_cannot_win_says_that_it_got_a_quick_fit():
    record = quick(
        hiring(3000), families="Linear,DecisionTree", mitigations=None, threshold=0.9
    ).run_.record
    said = {
        each.family: each.shipping for each in record.models if each.mitigation == "SampleWeighting"
    }
    assert "one quick fit" in said["DecisionTree"]
    assert "one quick fit" not in said["Linear"]
    assert {each.assessment.rows for each in record.models} == {3000}


def test_many_classes_on_more_rows_than_the_probe_lose_no_model():
    table = scores_table(9000)
    table["y"] = (table.x0 + table.x1 + table.y).rank(pct=True).mul(3.99).astype(int)
    options = {"families": "LightGBM", "mitigations": "ScoreCorrection"}
    record = quick(table, "y", **options).run_.record
    assert not record.absent
    assert record.model("LightGBM_1__ScoreCorrection").strength > 0
