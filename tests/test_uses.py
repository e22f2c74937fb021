"""A set share, weights, monotone columns and the further metrics, judged on fresh rows."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from tables import FEATURES, hiring, people, quick, scores_table

from fairautoml import FairAutoMLClassifier, FairAutoMLError, FairAutoMLRegressor, audit, load
from fairautoml.mitigation.registry import MITIGATIONS
from fairautoml.model.run_folder import judged_by_in_format_1
from fairautoml.training.families.registry import FAMILIES

FRESH = people(20_000, seed=1, hours_matter=True)
EVERY = list(MITIGATIONS)


def test_every_model_selects_the_share_asked_for_on_new_rows(tmp_path):
    options = {
        "families": "Linear,LightGBM,RandomForest",
        "mitigations": "ScoreCorrection,SampleWeighting",
    }
    model = quick(hiring(4000, hours_matter=True), select_rate=0.1, **options)
    assert model.fair_
    assert model.leaderboard_.selected.tolist() == pytest.approx([0.1] * 9, abs=0.002)
    # A cut-off found on 4,000 rows gives a share with a standard error of 0.005, or 0.009
    # for a forest, whose rows are each scored by a few of its trees.
    shares = [(each.predict(FRESH) == "yes").mean() for each in model.run_.models.values()]
    for name, share in zip(model.run_.models, shares, strict=True):
        assert share == pytest.approx(0.1, abs=0.027 if "Forest" in name else 0.02), name
    assert np.mean(shares) == pytest.approx(0.1, abs=0.005)
    front = model.report(tmp_path / "r.html").read_text().partition("<h2>Leaderboard")[0]
    assert re.findall(r"<dt>(Precision|Recall|Accuracy)</dt>", front) == ["Precision", "Recall"]


@pytest.mark.parametrize(
    ("metric", "oracle"),
    [
        ("eopr", fairlearn.equal_opportunity_ratio),
        ("fprd", fairlearn.false_positive_rate_difference),
    ],
)
def test_the_correction_meets_the_further_metrics(metric, oracle):
    model = quick(hiring(5000, hours_matter=True), metric=metric, mitigations="ScoreCorrection")
    value = oracle(
        FRESH.hired == "yes", model.predict(FRESH) == "yes", sensitive_features=FRESH.sex
    )
    assert model.best_name_.endswith("__ScoreCorrection")
    assert value >= 0.8 if metric == "eopr" else value <= 0.1


def paid(table):
    return table[[*FEATURES, "sex"]].assign(pay=table.pay + 3 * table.hours - 100)


@pytest.mark.parametrize("mitigation", ["ScoreCorrection", "SampleWeighting"])
def test_predicted_amounts_are_evened_out(mitigation):
    options = {"metric": "mpr", "threshold": 0.8, "mitigations": mitigation}
    table = paid(people(4000))
    table["pay"] += (
        25 * (table.sex == "Male") + np.random.default_rng(0).normal(0, 12, 4000) + 9 * table.skill
    )
    model = quick(table, "pay", estimator=FairAutoMLRegressor, **options)
    ratios = {}
    for row in model.leaderboard_.itertuples():
        means = pd.Series(model.run_.model(row.name).predict(FRESH)).groupby(FRESH.sex).mean()
        ratios[row.mitigation] = means.min() / means.max()
    assert ratios["none"] < 0.75
    assert 0.8 <= ratios[mitigation] < (0.85 if mitigation == "ScoreCorrection" else 1)


def test_combinations_are_mitigated():
    def table(rows, seed):
        found = scores_table(rows, seed, gap=0).assign(race=lambda t: np.where(t.x4 > 0, "a", "b"))
        found["x5"] += 3 * (found.sex == "m")
        found["x0"] += np.where((found.sex == "m") == (found.race == "a"), 0.4, -0.4)
        return found.assign(
            y=(found.x0 + found.x2 > np.random.default_rng(seed + 9).logistic(size=rows)) * 1
        )

    model = quick(
        table(6000, 0), "y", ["sex", "race"], intersect=True, mitigations="ScoreCorrection"
    )
    fresh = table(20_000, 1)
    assert "__" in model.best_name_
    assert (
        fairlearn.demographic_parity_ratio(
            fresh.y, model.predict(fresh), sensitive_features=fresh[["sex", "race"]]
        )
        > 0.8
    )


def test_weights_undo_a_biased_sample():
    table = hiring(9000, hours_matter=True)
    is_thinned = (table.sex == "Female") & (table.hired == "no")
    table = table.assign(w=np.where(is_thinned, 4.0, 1.0))[~is_thinned | (table.index % 4 == 0)]
    model = FairAutoMLClassifier(families="Linear", mitigations=EVERY)
    model.fit(table.drop(columns="hired"), table.hired, sensitive_features="sex", sample_weight="w")
    selected, best = model.predict(FRESH) == "yes", model.leaderboard_.iloc[0]
    ratio = fairlearn.demographic_parity_ratio(selected, selected, sensitive_features=FRESH.sex)
    assert "w" not in model.model_.features
    assert ratio > 0.8
    assert (best.fairness, best.selected) == pytest.approx((ratio, selected.mean()), abs=0.05)
    assert best.accuracy == pytest.approx((selected == (FRESH.hired == "yes")).mean(), abs=0.02)
    with pytest.raises(FairAutoMLError, match="0 or more"):
        model.fit(table[FEATURES], table.hired, sample_weight=-table.w)


@pytest.mark.parametrize("target", ["hired", "pay"])
def test_a_monotone_column_moves_every_model_one_way(target):
    table = people(700, hours_matter=True)
    table = paid(table) if target == "pay" else table[[*FEATURES, "sex", target]]
    table.loc[::9, "years"] = np.nan
    options = {"mitigations": EVERY, "threshold": 0.85}
    if target == "pay":
        options = {
            "estimator": FairAutoMLRegressor,
            "metric": "mpr",
            "threshold": 0.95,
            "mitigations": None,
        }
    # The data runs the other way for years, and the correction would like to for hours.
    model = quick(
        table, target, families=None, monotone={"hours": "up", "years": "down"}, **options
    )
    rows = table[:40].reset_index(drop=True)
    assert set(model.leaderboard_.family) >= set(FAMILIES)
    assert any(each.strength for each in model.run_.record.models)
    for column, sign, values in (
        ("hours", 1, np.linspace(15, 60, 25)),
        ("years", -1, np.arange(-3, 35, 2)),
    ):
        grid = pd.concat([rows.assign(**{column: each}) for each in values])
        for name, each in model.run_.models.items():
            scores = each.predict(grid) if target == "pay" else each.predict_proba(grid)[:, 1]
            assert (sign * np.diff(scores.reshape(len(values), -1), axis=0)).min() > -1e-6, name


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("hired", {"monotone": "team=up"}, "is for numbers"),
        ("hired", {"monotone": "hours"}, "debt=down"),
        ("grade", {"monotone": "hours=up"}, "two classes or a number"),
        ("grade", {"select_rate": 0.1}, "for two classes"),
        ("hired", {"select_rate": 0.1, "cutoff": 0.3}, "Choose one"),
        ("hired", {"cutoff": 7}, "between 0 and 1"),
        ("hired", {"intersect": True}, "two attributes"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(target, options, message):
    with pytest.raises(FairAutoMLError, match=message):
        quick(people()[[*FEATURES, "sex", target]], target, **options)


def test_the_options_work_together_through_the_command_line_and_python(cli, here):
    rng, table = np.random.default_rng(0), pd.concat([hiring(2500, hours_matter=True)] * 2)
    table = table.assign(client=table.index, w=rng.uniform(0.5, 2, 5000).round(2)).reset_index(
        drop=True
    )
    table["day"] = (
        pd.Timestamp("2024") + pd.to_timedelta(rng.integers(700, size=5000), "D")
    ).astype(str)
    table.to_csv("a.csv", index=False)
    words = "--target hired --sensitive sex --id client --weight w --time day --select-rate 0.3"
    words += " --reference male --favourable yes --monotone years=up --families Linear,LightGBM"
    cli("train", "a.csv", *words.split(), "--output", "run", "--require-fair")
    options = {"reference": "male", "favourable": "yes", "monotone": "years=up", "time": "day"}
    model = FairAutoMLClassifier(select_rate=0.3, families="Linear,LightGBM", **options)
    X = table.drop(columns="hired")
    model.fit(X, table.hired, sensitive_features="sex", groups="client", sample_weight=table.w)

    np.testing.assert_allclose(load("run").predict_proba(FRESH), model.predict_proba(FRESH))
    assert model.model_.features == FEATURES
    rates = pd.Series(model.predict(FRESH) == "yes").groupby(FRESH.sex).mean()
    assert rates.Female / rates.Male > 0.8
    assert (model.predict(FRESH) == "yes").mean() == pytest.approx(0.3, abs=0.03)
    assert (
        model.predict_proba(FRESH.assign(years=FRESH.years + 5))[:, 1]
        >= model.predict_proba(FRESH)[:, 1]
    ).all()
    page = Path("run/report.html").read_text()
    for option in re.findall(r"--\S+ \S+", words)[2:-1]:
        assert option in page


@pytest.fixture
def later(cli, here):
    def with_age(table):
        return table.assign(age=np.random.default_rng(0).integers(20, 70, len(table)))

    with_age(hiring(1500)).to_csv("a.csv", index=False)
    words = "--target hired --sensitive sex --sensitive age --metric eod --threshold 0.3"
    cli("train", "a.csv", *words.split(), "--families", "Linear", "--output", "run")
    table = with_age(hiring(3000, seed=1)).assign(
        day=pd.date_range("2025-01-01", periods=3000, freq="h")
    )
    table["age"] += 8  # so that its own quartiles differ
    table.to_csv("later.csv", index=False)
    return table


def test_an_audit_takes_its_standard_from_the_run_or_its_model_file(cli, later):
    cli("export", "run", "--output", "model.zip")
    scored = later.assign(prediction=load("run").predict(later))
    cuts = np.quantile(pd.read_csv("a.csv").age, [0.25, 0.5, 0.75], method="higher")
    options = {"metric": "eod", "threshold": 0.3, "bands": {"age": cuts}, "target": "hired"}
    by_hand = audit(scored, sensitive_features=["sex", "age"], **options)

    for model in ("run", "model.zip", load("run")):
        result = audit("later.csv", model=model)
        assert result.standard == by_hand.standard
        pd.testing.assert_frame_equal(result.metrics, by_hand.metrics)
    assert audit("later.csv", model="run", metric="dpr").standard.threshold == 0.8
    old = audit(scored, **judged_by_in_format_1(Path("run")), target="hired")
    pd.testing.assert_frame_equal(old.metrics, by_hand.metrics)


def test_an_audit_by_month_or_value(cli, later):
    said = cli("audit", "later.csv", "--model", "run", "--by", "day", "--output", "a.html")
    assert re.findall(r"^2025-\d\d", said, re.M) == [f"2025-0{n}" for n in range(1, 6)]
    assert '"ticktext":["2025-01"' in Path("a.html").read_text()
    found = audit(later, model="run", by="team").by_period.set_index(["period", "attribute"]).value
    assert found["lab", "sex"] == audit(later[later.team == "lab"], model="run").metrics.value[3]


def test_a_cut_off_or_a_share_on_any_scale():
    table = scores_table(2000).assign(prediction=lambda rows: (50 + 12 * rows.x0).round(2))
    options = {"sensitive_features": "sex", "target": "y"}
    assert (
        audit(table, cutoff=60, **options).assessment.share_selected
        == (table.prediction > 60).mean()
    )
    assert audit(table, select_rate=0.2, **options).assessment.share_selected == pytest.approx(
        0.2, abs=0.002
    )
    with pytest.raises(FairAutoMLError, match="on that scale"):
        audit(table, cutoff=0.5, **options)


def test_help_starts_with_the_few_options_that_most_runs_need(cli):
    first, _, rest = cli("train", "--help").partition("What fair means:")
    assert len(re.findall(r"^  -", first, re.M)) <= 7
    assert "--sensitive" in first
    assert "--monotone" in rest
