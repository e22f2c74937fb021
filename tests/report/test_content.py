"""What the report says."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import FEATURES, hiring, people, quick, scores_table

from fairautoml import audit
from fairautoml.base.modes import MODES
from fairautoml.base.status import Status
from fairautoml.data.groups import Attribute
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.report.verdict.levelling import levelling_down
from fairautoml.report.verdict.of_model import judge


def test_a_column_that_is_mostly_one_value_has_a_true_picture():
    rng = np.random.default_rng(0)
    gain = np.where(rng.random(6000) < 0.9, 0, rng.integers(1000, 9000, 6000))
    y = rng.logistic(size=6000) < np.where(gain == 0, 0, np.where(gain < 4000, -3, 3))
    model = quick(pd.DataFrame({"gain": gain, "y": y}), "y", None, families="LightGBM")
    (plot,) = model.run_.record.models[0].importance.dependence
    assert plot.x[0] == 0
    for x, effect in zip(plot.x, plot.y, strict=True):
        if abs(x - 4000) > 900:
            # A point is the mean of a band of rows, and the model has narrow dips within one.
            nearby = pd.DataFrame({"gain": gain[np.abs(gain - x) < 400]})
            assert effect == pytest.approx(model.explain(nearby).gain.mean(), abs=0.5)
    assert min(plot.y) < -1.5


@pytest.mark.parametrize(("loss", "is_named"), [(0.6, True), (0.8, False)])
def test_a_cheaper_borderline_way_without_the_correction_is_named(loss, is_named):
    run = quick(hiring(3000, hours_matter=True), mitigations="ScoreCorrection").run_.record
    best = run.model(run.best)

    def refit(name, loss, status):
        figures = replace(best.assessment, loss=loss)
        return replace(best, name=name, inference=None, assessment=figures, statuses=[status])

    others = [refit("Safe", 0.7, Status.FAIR), refit("Near", loss, Status.BORDERLINE)]
    findings = judge(replace(run, models=[*run.models, *others]), best).findings
    (text,) = [each.text for each in findings if each.topic == "How it gets there"]
    assert "The best fair model without it is Safe (logloss 0.7" in text
    assert ("Near (logloss" in text) == is_named


def test_with_no_fair_model_the_leaderboards_note_says_so(tmp_path):
    page = quick(hiring(), threshold=0.99).report(tmp_path / "r.html").read_text()
    assert "No model has a demographic parity ratio (DPR) of at least 0.99" in page


def test_multiclass_tables_give_each_groups_real_accuracy():
    table = people().assign(prediction=lambda rows: rows.grade.where(rows.skill < 0.3, "mid"))
    rows = audit(table, target="grade", sensitive_features="sex").by_group.query("group == 'Male'")
    men = table[table.sex == "Male"]
    assert rows.accuracy.tolist() == pytest.approx([(men.grade == men.prediction).mean()] * 3)
    assert rows.class_accuracy.nunique() > 1


@pytest.mark.parametrize(
    ("after", "is_said"),
    [((0.35, 0.42), True), ((0.205, 0.26), True), ((0.5, 0.55), False), ((0.42, 0.45), False)],
)
def test_levelling_down_is_a_gap_closed_mainly_by_a_loss(after, is_said):
    run = quick(
        hiring().rename(columns={"sex": "disabled"}).replace({"Male": "yes", "Female": "no"}),
        sensitive="disabled",
    ).run_.record

    def model(low, high):
        predicted = np.concatenate([np.arange(1000) < 1000 * each for each in (low, high)]) * 1
        attribute = Attribute("disabled", ["no", "yes"], np.repeat([0, 1], 1000))
        outcomes = Outcomes(None, predicted, ["no", "yes"])
        return replace(run.models[0], assessment=assess(outcomes, [attribute], run.standard))

    before = (0.32, 0.6) if after[0] == 0.35 else (0.2, 0.5)
    found = [each.text for each in levelling_down(run, model(*after), model(*before))]
    assert len(found) == is_said
    assert all("disabled = 'yes' worse: its selection rate of hired = 'yes'" in x for x in found)


def test_the_hash_is_the_files_own(cli, here):
    hiring().to_csv("a.csv", index=False)
    cli("train", "a.csv", "--families", "Linear", "--exclude", "team", "--output", "run")
    assert (
        hashlib.sha256(Path("a.csv").read_bytes()).hexdigest()
        in Path("run/report.html").read_text()
    )


def test_variants_that_changed_nothing_are_folded_on_the_page_alone(tmp_path):
    model = quick(hiring(2000), threshold=0.3, mitigations=None)
    page = model.report(tmp_path / "r.html").read_text()
    assert (len(model.leaderboard_), page.count("data-model=")) == (4, 1)
    assert "unchanged by ScoreCorrection, SampleWeighting, MCSelection" in page


def test_an_underprivileged_group_gets_a_sentence_or_two_about_itself():
    table = scores_table(5000)
    table["sex"] = np.array(list("abcde"))[np.digitize(table.x0 + table.x5, [-1.2, -0.4, 0.4, 1.2])]
    verdict = quick(table, "y", underprivileged="b", mitigations="ScoreCorrection").run_.verdict
    (text,) = [each.text for each in verdict.findings if each.topic == "b (underprivileged)"]
    assert len(text.split(". ")) <= 2
    assert "'a'" not in text


def test_a_held_out_part_is_not_called_a_refit_on_all_rows(monkeypatch, tmp_path):
    monkeypatch.setitem(MODES, "basic", replace(MODES["basic"], row_scale=0.01))
    page = quick(hiring(4000)).report(tmp_path / "r.html").read_text()
    assert "Fitted on four fifths" in page
    assert "a refit" not in page


@pytest.mark.parametrize("options", [{"min_group": 10}, {"threshold": 0.6}, {"cutoff": 0.999}])
def test_the_slider_starts_at_what_the_tables_say(options):
    table = people(600)[[*FEATURES, "sex", "hired"]]
    table.loc[:19, "sex"] = "Other"
    record = quick(table, **options).run_.record
    best, sweep = record.models[0], record.sweep
    start = sweep.fairness["sex"][sweep.start]
    assert (start.value, start.status) == (best.assessment.fairness, best.status)
    assert ("Other" in sweep.rates["sex"]) == ("min_group" in options)
