import json
import zipfile
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import softmax
from sklearn.metrics import log_loss
from tables import FEATURES, hiring, people, problem_of, quick

from fairautoml import FairAutoMLError, FairAutoMLRegressor, FairAutoMLWarning, load
from fairautoml.base.modes import MODES
from fairautoml.data.table import as_table
from fairautoml.training.families.base import Training
from fairautoml.training.families.registry import FAMILIES
from fairautoml.training.validation import make_training

EVERYTHING = {
    "hired": {
        "mitigations": "ScoreCorrection,SampleWeighting,MCSelection,Reduction",
        "threshold": 0.9,
    },
    "grade": {"mitigations": None, "threshold": 0.9},
    "pay": {"mitigations": None, "threshold": 0.97, "estimator": FairAutoMLRegressor},
}


def search(target, **options):
    table = people(700)[[*FEATURES, "sex", target]]
    table.loc[::9, "years"] = np.nan
    return quick(table, target, families=None, **EVERYTHING[target] | options), table


@pytest.fixture(scope="module", params=EVERYTHING)
def searched(request):
    return *search(request.param), request.param


def test_every_family_has_every_mitigation_beside_its_twin(searched):
    model, _, target = searched
    board = model.leaderboard_
    assert len(board) == 6 * {"hired": 5, "grade": 4, "pay": 3}[target] + (
        1 if target == "pay" else 2
    )
    assert set(board.family) == {*FAMILIES, "Blend"}
    for row in board[board.mitigation != "none"].itertuples():
        assert row.name.removesuffix(f"__{row.mitigation}") in set(board.name)


def test_the_best_is_the_fair_model_with_the_lowest_loss(searched):
    board = searched[0].leaderboard_
    eligible = next(x for x in (board[board.clears_margin], board[board.fair], board) if len(x))
    assert board.best.tolist() == [True] + [False] * (len(board) - 1)
    assert board.loss[0] == eligible.loss.min()


def test_contributions_add_up_to_the_score_of_every_model(searched):
    model, table, target = searched
    rows = table.head(25)
    for each in model.run_.models.values():
        total = each.explain(rows).sum(axis=1).to_numpy()
        if target == "pay":
            expected = each.predict(rows)
        elif target == "hired":
            expected = np.diff(np.log(each.predict_proba(rows)))[:, 0]
        else:
            scores = each.scores(each.encoder.encode(as_table(rows, "rows"), {}))
            np.testing.assert_allclose(softmax(scores, axis=1), each.predict_proba(rows))
            expected = scores.max(axis=1)
        np.testing.assert_allclose(total, expected, atol=2e-4, err_msg=each.name)


def test_every_model_predicts_the_same_after_saving_and_row_by_row(searched, tmp_path):
    model, table, target = searched
    method = "predict" if target == "pay" else "predict_proba"
    for name, each in model.run_.models.items():
        loaded = load(model.export(tmp_path / "model.zip", name))
        expected = getattr(each, method)(table)
        np.testing.assert_array_equal(getattr(loaded, method)(table), expected)
        np.testing.assert_allclose(getattr(loaded, method)(table[9:10]), expected[9:10], rtol=1e-12)


def native_scores(name, saved, X):
    if name.endswith(".txt"):
        return lightgbm.Booster(model_str=saved.decode()).predict(X, raw_score=True)
    return xgboost.Booster(model_file=bytearray(saved)).inplace_predict(X, predict_type="margin")


@pytest.mark.parametrize("family", ["LightGBM", "XGBoost"])
def test_the_shipped_booster_is_the_mean_of_its_folds(searched, family, tmp_path):
    """By the libraries themselves, from the files that the manual describes."""
    model, table, _ = searched
    name = model.leaderboard_.query("mitigation == 'none' and family == @family").name.iloc[0]
    shipped = model.run_.model(name)
    X = shipped.encoder.encode(as_table(table, "rows"), {})
    with zipfile.ZipFile(model.export(tmp_path / "model.zip", name)) as archive:
        spec = json.loads(archive.read("manifest.json"))["scorer"]
        folds = [native_scores(each, archive.read(each), X) for each in spec["files"]]
    expected = np.mean(folds, axis=0).reshape(len(X), -1) * spec["spread"] + spec["centre"]
    assert len(folds) == 5
    np.testing.assert_allclose(shipped.scores(X), expected, atol=1e-4)


def test_one_seed_gives_one_result_whatever_the_jobs(searched):
    model, _, target = searched
    alone, crowded = (
        model.leaderboard_,
        search(target, n_jobs=1 if target == "hired" else 5)[0].leaderboard_,
    )
    pd.testing.assert_frame_equal(
        alone.drop(columns="seconds"), crowded.drop(columns="seconds"), check_exact=True
    )


def test_figures_come_from_rows_that_no_model_was_fitted_on():
    table = hiring(800).assign(hired=np.random.default_rng(0).choice(["yes", "no"], 800))
    board = quick(table, families=None).leaderboard_
    assert (board.loss > 0.685).all()
    assert not board.fair[board.loss > np.log(2)].any()


def test_the_stated_loss_holds_on_fresh_rows():
    model, fresh = quick(hiring(3000), families=None), hiring(20_000, seed=1)
    for row in model.leaderboard_.itertuples():
        found = log_loss(fresh.hired, model.run_.model(row.name).predict_proba(fresh))
        assert found < row.loss + 0.03, row.name


def test_with_no_fair_model_the_lowest_loss_wins_and_everything_says_so(tmp_path):
    with pytest.warns(FairAutoMLWarning, match="No fair model was found"):
        model = quick(hiring(), families="Linear,DecisionTree", threshold=0.99)
    assert model.leaderboard_.loss[0] == model.leaderboard_.loss.min()
    assert "came closest" in model.verdict_
    assert "No fair model was found" in model.report(tmp_path / "r.html").read_text()
    exported = load(model.export(tmp_path / "model.zip"))
    assert exported.fair is False
    assert exported.verdict[0].startswith("No fair model was found")


def test_a_plain_search_uses_every_column_and_judges_nothing():
    model = quick(hiring(), sensitive=None, mitigations=None)
    assert "sex" in model.model_.features
    assert model.fair_ is None
    assert model.leaderboard_.fairness.isna().all()
    assert "It leans most on 'skill'" in model.verdict_


def test_wider_modes_put_more_settings_and_the_reduction_on_the_leaderboard():
    boards = [
        quick(hiring(), mode=m, mitigations=None).leaderboard_ for m in ("intermediate", "advanced")
    ]
    assert [(board.mitigation == "none").sum() for board in boards] == [2, 3]
    assert "Reduction" in set(boards[0].mitigation)


def test_a_failing_family_costs_that_family_alone(monkeypatch, tmp_path):
    def broken(training, params):
        raise RuntimeError("out of trees")

    monkeypatch.setattr(FAMILIES["DecisionTree"], "cross_fit", broken)
    with pytest.warns(FairAutoMLWarning, match="DecisionTree failed"):
        model = quick(hiring(), families="Linear,DecisionTree", threshold=0.1)
    assert set(model.leaderboard_.family) == {"Linear"}
    assert "RuntimeError: out of trees" in model.report(tmp_path / "r.html").read_text()
    with pytest.raises(FairAutoMLError, match="Every model family failed"):
        quick(hiring(), families="DecisionTree")


def test_a_spent_time_limit_ends_with_one_model_even_on_800_columns(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 800))).add_prefix("x")
    model = quick(hiring(300).join(noise), families=None, mitigations=None, time_limit=1e-6)
    assert len(model.leaderboard_) == 1
    assert "the time limit came first" in model.report(tmp_path / "r.html").read_text()


def test_no_fit_starts_after_the_time_limit(monkeypatch):
    fits, cross_fit = [], FAMILIES["Linear"].cross_fit

    def counted(training, params):
        fits.append(cross_fit(training, params))
        return fits[-1]

    monkeypatch.setattr(FAMILIES["Linear"], "cross_fit", counted)
    monkeypatch.setattr(Training, "is_late", property(lambda self: len(fits) >= 2))
    model = quick(hiring(), families=None, mitigations=None, time_limit=999, n_jobs=1)
    assert len(fits) == 2
    assert set(model.leaderboard_.family) == {"Linear"}


def test_a_large_table_is_scored_on_one_part_unless_that_would_lose_a_group(monkeypatch):
    monkeypatch.setitem(MODES, "basic", replace(MODES["basic"], row_scale=0.05))
    table = hiring(8000)
    model = quick(table, families="Linear,LightGBM,ExtraTrees", mitigations=None)
    assert model.fair_
    assert {each.assessment.rows for each in model.run_.record.models} == {1600}
    table.loc[:59, "sex"] = "Other"
    assert len(make_training(problem_of(table), MODES["basic"], 0, None).scored) == 8000


def test_one_wild_value_does_not_spoil_a_linear_model_of_a_small_table():
    table = hiring(200)
    wild = table.assign(skill=table.skill.mask(table.index == 0, np.inf))
    clean, spoilt = (quick(each, families="Linear").leaderboard_.loss[0] for each in (table, wild))
    assert spoilt == pytest.approx(clean, abs=0.03)
