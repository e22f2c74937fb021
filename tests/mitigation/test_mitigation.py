"""Mitigations, judged on fresh rows by fairlearn."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy.special import expit
from sklearn.metrics import root_mean_squared_error
from tables import FEATURES, hiring, people, quick

from fairautoml import FairAutoMLRegressor
from fairautoml.base.rates import FALSE_POSITIVE
from fairautoml.base.standard import METRICS, Metric, Standard
from fairautoml.metrics.pairs import pairs_of
from fairautoml.mitigation import aim
from fairautoml.mitigation.registry import MITIGATIONS

FRESH = people(30_000, seed=1, hours_matter=True)
ORACLES = {
    "dpr": fairlearn.demographic_parity_ratio,
    "dpd": fairlearn.demographic_parity_difference,
    "eor": fairlearn.equalized_odds_ratio,
    "eod": fairlearn.equalized_odds_difference,
}
BARS = {"dpr": 0.85, "dpd": 0.08, "eor": 0.75, "eod": 0.08}


def on_fresh_rows(model, metric, target="hired", label="yes", attribute="sex"):
    selected = model.predict(FRESH) == label
    return ORACLES[metric](FRESH[target] == label, selected, sensitive_features=FRESH[attribute])


def meets(metric, value):
    return value >= BARS[metric] if metric.endswith("r") else value <= BARS[metric]


@pytest.mark.parametrize("metric", ORACLES)
@pytest.mark.parametrize("mitigation", ["ScoreCorrection", "SampleWeighting", "Reduction"])
def test_the_winner_is_fair_on_fresh_rows_where_its_twin_is_not(mitigation, metric):
    model = quick(
        hiring(8000, hours_matter=True),
        metric=metric,
        threshold=BARS[metric],
        mitigations=mitigation,
    )
    assert model.best_name_.endswith(f"__{mitigation}")
    assert meets(metric, on_fresh_rows(model, metric))
    assert not meets(
        metric, on_fresh_rows(model.run_.model(model.best_name_.split("__")[0]), metric)
    )


def test_a_new_metric_is_one_entry_and_every_mitigation_runs_with_it(monkeypatch, tmp_path):
    monkeypatch.setitem(METRICS, "alarms", Metric("alarms", "alarm gap", (FALSE_POSITIVE,), False))
    options = {"metric": "alarms", "threshold": 0.1, "mitigations": list(MITIGATIONS)}
    model = quick(hiring(6000, hours_matter=True), **options)
    innocent = FRESH[FRESH.hired == "no"]
    gaps = {
        row.mitigation: np.ptp(
            innocent.assign(alarm=model.run_.model(row.name).predict(innocent) == "yes")
            .groupby("sex")
            .alarm.mean()
        )
        for row in model.leaderboard_.itertuples()
    }
    assert gaps.pop("none") > 0.15
    assert gaps.keys() == MITIGATIONS.keys()
    assert max(gaps.values()) < 0.1
    assert "Alarm gap (decides)" in model.report(tmp_path / "r.html").read_text()


def test_selection_narrows_the_gap_and_says_what_it_kept():
    model = quick(hiring(4000), mitigations="MCSelection", threshold=0.85)
    plain, selected = model.run_.record.models
    before, after = (
        on_fresh_rows(model.run_.model(each.name), "dpr") for each in (plain, selected)
    )
    assert after > before + 0.1
    assert selected.details["rows_kept"] == round(4000 * (1 - selected.strength))
    assert f"{selected.details['rows_kept']:,}" in selected.description


@pytest.mark.parametrize("metric", ["dpd", "eod"])
def test_the_correction_takes_multiclass_and_two_attributes(metric):
    table = people(8000, hours_matter=True)[[*FEATURES, "sex", "region", "grade"]]
    options = {"metric": metric, "threshold": 0.1, "mitigations": "ScoreCorrection"}
    model = quick(table, "grade", ["sex", "region"], **options)
    assert model.best_name_.endswith("__ScoreCorrection")
    for attribute in ("sex", "region"):
        assert (
            max(on_fresh_rows(model, metric, "grade", g, attribute) for g in model.classes_) <= 0.1
        )


def test_weighting_evens_out_a_regressions_errors():
    table = people(3000)[[*FEATURES, "sex", "pay"]]
    model = quick(
        table, "pay", estimator=FairAutoMLRegressor, mitigations="SampleWeighting", threshold=0.9
    )

    def ratio(name):
        predicted = model.run_.model(name).predict(FRESH)
        return fairlearn.MetricFrame(
            metrics=root_mean_squared_error,
            y_true=FRESH.pay,
            y_pred=predicted,
            sensitive_features=FRESH.sex,
        ).ratio()

    assert ratio(model.best_name_) >= 0.9 > ratio(model.best_name_.split("__")[0])


def test_levelling_down_is_said():
    table = people(3000)[[*FEATURES, "sex", "pay"]]
    table["pay"] = 3 * table.skill + np.random.default_rng(0).normal(size=3000) * np.where(
        table.sex == "Male", 1, 2
    )
    model = quick(
        table,
        "pay",
        estimator=FairAutoMLRegressor,
        families="LightGBM",
        mitigations="SampleWeighting",
        threshold=0.55,
    )
    assert "Levelling down: The gap closed mainly by serving sex = 'Male' worse" in model.verdict_


def known_world(rows, seed):
    """A table in which P(y | x) and P(group | x) are known exactly."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    chance, in_first = expit(2 * a + 1.5 * b), expit(2.5 * b)
    table = pd.DataFrame(
        {"a": a, "b": b, "group": rng.random(rows) < in_first, "y": rng.random(rows) < chance}
    )
    return table, chance, in_first


@pytest.mark.parametrize(("metric", "threshold"), [("dpd", 0.1), ("dpr", 0.8)])
def test_the_correction_comes_close_to_the_best_fair_classifier(metric, threshold):
    options = {"metric": metric, "threshold": threshold, "mitigations": "ScoreCorrection"}
    model = quick(known_world(20_000, 0)[0], "y", "group", **options)
    table, chance, in_first = known_world(200_000, 1)
    first, second = in_first / in_first.mean(), (1 - in_first) / (1 - in_first).mean()

    def scored(selected):
        rates = (selected * first).mean(), (selected * second).mean()
        gap = rates[0] - rates[1] if metric == "dpd" else 1 - rates[1] / rates[0]
        return gap, np.where(selected, chance, 1 - chance).mean()

    gap, accuracy = scored(model.predict(table))
    assert gap <= (threshold if metric == "dpd" else 1 - threshold)
    # The Bayes rule under the constraint thresholds 2 P(y | x) - 1 against a multiple of this.
    pull = (1 if metric == "dpd" else 1 - gap) * first - second
    rules = [scored(2 * chance - 1 > multiplier * pull) for multiplier in np.linspace(0, 1, 101)]
    best_possible = max(each for rule_gap, each in rules if rule_gap <= gap)
    assert accuracy > best_possible - 0.005


def test_the_correction_does_not_crowd_rows_at_the_cut_off():
    model = quick(hiring(5000), threshold=0.85, mitigations="ScoreCorrection")
    chances = model.predict_proba(FRESH)[:, 1]
    assert (abs(chances - 0.5) < 0.01).mean() < 1.3 * (abs(chances - 0.5) < 0.1).mean() / 10
    for cutoff in (0.45, 0.55):
        rates = (pd.Series(chances) > cutoff).groupby(FRESH.sex).mean()
        assert rates.min() / rates.max() > 0.85


def test_the_corrections_verdict_and_page_say_what_it_infers():
    model = quick(hiring(3000), threshold=0.85, mitigations="ScoreCorrection")
    inference = model.run_.record.model(model.best_name_).inference
    assert "infers 'sex' from proxies, chiefly 'hours'" in model.verdict_
    assert "no longer calibrated" in " ".join(model.model_.verdict)
    assert inference.auc["sex"]["Female"] == pytest.approx(0.93, abs=0.03)
    assert 0 < inference.changed["sex"]["Male"] < 0.3


def test_the_correction_is_left_out_past_its_limit_of_segments():
    table = hiring(2000).assign(sex=[f"g{i % 50}" for i in range(2000)])
    model = quick(table, mitigations="ScoreCorrection", threshold=0.95)
    assert "ScoreCorrection skipped: it takes 40 segments" in model.verdict_


def test_a_combination_of_groups_with_no_rows_gives_finite_weights():
    table = people(2000)[[*FEATURES, "sex", "region", "hired"]]
    table = table[(table.sex != "Female") | (table.region != "east")]
    table.loc[table.region == "south", "hired"] = "no"
    model = quick(table, sensitive=["sex", "region"], mitigations="SampleWeighting,Reduction")
    assert len(model.leaderboard_) == 3
    assert np.isfinite(model.leaderboard_.loss).all()


def test_a_model_that_needs_no_mitigation_gets_none():
    model = quick(hiring(2000), threshold=0.3, mitigations=None)
    assert "__" not in model.best_name_
    assert len(model.leaderboard_) == 4
    assert model.leaderboard_.loss.nunique() == 1


def test_the_aim_gives_its_stated_chance_of_passing():
    rng, rows, high = np.random.default_rng(0), np.array([2000, 2000]), 0.4
    standard, pairs = Standard(METRICS["dpr"], 0.8, 30), pairs_of(np.arange(2))

    def safety(low):
        rates = np.array([low, high])
        return aim.joint(aim.slack(rates, rates * (1 - rates) / rows, pairs, standard).z)[0]

    aimed = np.array(
        [next(low for low in np.linspace(0.3, 0.4, 500) if safety(low) >= aim.AIM), high]
    )
    true_rates = rng.binomial(rows, aimed, (20_000, 2)) / rows
    batches = rng.binomial((rows * aim.BATCH_SHARE).astype(int), true_rates)
    passed = batches.min(axis=1) / batches.max(axis=1) >= 0.8
    assert passed.mean() == pytest.approx(aim.PASS_CHANCE, abs=0.01)
