"""Columns, targets and groups as people really have them."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from tables import FEATURES, assert_same_problem, hiring, people, problem_of, quick

from fairautoml import (
    FairAutoMLClassifier,
    FairAutoMLError,
    FairAutoMLRegressor,
    FairAutoMLWarning,
    load,
)

ALL_LEARNERS = "Linear,RandomForest,LightGBM,XGBoost"


def test_odd_names_are_trained_on_and_shown_as_typed(tmp_path):
    names = ['a, "b"', "[x]{y}:<z>", "工作 年限", "team's name"]
    model = quick(
        hiring().rename(columns=dict(zip(FEATURES, names, strict=True))), families=ALL_LEARNERS
    )
    assert len(model.leaderboard_) == 4
    assert load(model.export(tmp_path / "m.zip")).features == names
    assert "工作 年限" in model.report(tmp_path / "r.html").read_text(encoding="utf-8")


def test_useless_columns_are_left_out_with_the_reason(cli, here):
    rng, rows = np.random.default_rng(0), np.arange(600)
    hiring().assign(
        number=rng.permutation(600) + 1000,
        staff_id=rng.integers(10**9, size=600),
        code=[f"E{row:05}" for row in rows],
        same="x",
        void="",
        remark=[f"spoke about the role on day {row % 400}" for row in rows],
        population=np.sort(rng.integers(10**7, size=600)),
    ).to_csv("a.csv", index=False)
    said = cli("train", "a.csv", "--target", "hired", "--families", "Linear", "--output", "run")
    assert load("run").features == [*FEATURES, "sex", "population"]
    for text in (said, Path("run/report.html").read_text()):
        for reason in ("it is a row id", "it has one value only", "it is empty", "it is free text"):
            assert reason in text


def test_many_categories_infinities_and_giants_are_trained_on():
    table, rng = hiring(9000), np.random.default_rng(0)
    table["town"] = [f"t{each}" for each in rng.integers(3000, size=9000)]
    table["skill"] = table.skill * 1e300
    table["years"] += 10**13
    table.loc[::50, "hours"] = np.inf
    table.loc[1::50, "hours"] = -np.inf
    model = quick(table, families=ALL_LEARNERS)
    assert model.model_.features == [*FEATURES, "town"]
    assert len(model.leaderboard_) == 4
    assert model.leaderboard_.loss.max() < 0.55


def test_copies_of_an_attribute_are_left_out_and_reported():
    table = hiring().assign(age=np.random.default_rng(0).integers(18, 70, 600))
    table["gender"] = table.sex.str[0].mask(table.index < 5, "F")
    table["is_male"] = (table.sex == "Male") * 1
    table["ticked"] = np.where(table.sex == "Female", "X", "")
    table["partly"] = table.sex.mask(table.index > 200)
    table["born"] = 2026 - table.age
    table["over_50"] = table.age > 50
    problem = problem_of(table, sensitive=["sex", "age"], bands="age=40")
    assert problem.encoder.names == FEATURES
    assert "Left out 'gender': it copies the attribute 'sex'." in problem.notes
    assert "Left out 'born': it copies the attribute 'age'." in problem.notes


def test_a_feature_that_gives_away_the_target_is_named():
    table = hiring().assign(salary=lambda rows: (rows.hired == "yes") * (30_000 + rows.hours))
    with pytest.warns(FairAutoMLWarning, match="'salary' all but gives away 'hired'"):
        quick(table)
    assert problem_of(hiring()).warnings == []
    priced = people()[[*FEATURES, "sex", "pay"]].assign(tax=lambda rows: rows.pay * 0.3)
    priced["band"] = pd.qcut(priced.pay, 10).astype(str)
    assert [each.split()[0] for each in problem_of(priced, "pay").warnings] == ["'tax'", "'band'"]


def test_no_persons_cell_reaches_the_report(tmp_path):
    table = people(300)[[*FEATURES, "sex", "pay"]].astype({"hours": object})
    table.loc[0, ["hours", "sex", "pay"]] = ["on sick leave", "Nonbinary", 87_654]
    table.loc[1:2, "team"] = ["Jane Roe", "jane roe"]
    model = quick(table, "pay", estimator=FairAutoMLRegressor)
    page = model.report(tmp_path / "r.html").read_text().lower()
    assert "sick leave" not in page
    assert "jane roe" not in page
    assert model.run_.record.data.groups["sex"][0].base_rates == [table.pay[1:].mean()]


def test_categorical_codes_are_never_merged():
    table = hiring().assign(code=["1.1", "1.10", "a", "A"] * 150)
    assert len(problem_of(table, categorical="code").encoder.features[-1].levels) == 4


def test_markup_stays_text_in_the_terminal_and_in_spreadsheets(cli, here):
    cells = ["=SUM(A1)", "@cmd", "-2+3", "{=1}", "-", "+", "-1.5", "+7%", "a=b"]
    table = hiring().assign(note=np.resize(cells, 600)).rename(columns={"hours": "=hours"})
    table["sex"] = table.sex.map({"Male": "[red]m[/red]", "Female": "\x1b[2Jf :smile:"})
    table.to_csv("a.csv", index=False)
    said = cli(
        "train",
        "a.csv",
        "--target",
        "hired",
        "--sensitive",
        "sex",
        "--families",
        "Linear",
        "--output",
        "run",
    )
    assert "[red]m[/red]" in said
    assert "\\x1b[2Jf :smile:" in said
    cli("predict", "run", "a.csv", "--output", "out.csv", "--explain")
    written = pd.read_csv("out.csv", dtype=str)
    assert written.note[:9].tolist() == ["'=SUM(A1)", "'@cmd", "'-2+3", *cells[3:]]
    assert "'=hours" in written.columns
    assert "'=hours" in set(written.filter(regex=r"reason_\d$").to_numpy().ravel())
    cli("predict", "run", "a.csv", "--output", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert not [cell for row in sheet for cell in row if cell.data_type == "f"]
    assert [cell.value for cell in sheet["G"][1:8]] == [*cells[:6], -1.5]


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([False, True], bool),
        ([-1, 1], int),
        (["007", "7"], "str"),
        (["b", "a"], "category"),
        (["x", "X"], "string"),
        ([0.5, 2.0], float),
    ],
)
def test_predictions_come_back_as_the_labels_given(labels, dtype, tmp_path):
    table = hiring()
    table["hired"] = table.hired.map(dict(zip(["no", "yes"], labels, strict=True))).astype(dtype)
    fitted = quick(table)
    for model in (fitted, load(fitted.export(tmp_path / "m.zip"))):
        predicted = model.predict(table)
        assert model.classes_.tolist() == sorted(labels)
        assert {type(each) for each in predicted.tolist()} == {type(labels[0])}
        assert (predicted == table.hired.to_numpy()).mean() > 0.7
        np.testing.assert_array_equal(
            model.classes_[model.predict_proba(table).argmax(axis=1)], predicted
        )


def test_labels_in_a_file_keep_their_spelling(cli, here):
    hiring().replace({"hired": {"yes": "007", "no": "010"}}).to_csv("a.csv", index=False)
    cli("train", "a.csv", "--families", "Linear", "--output", "run")
    cli("predict", "run", "a.csv")
    written = pd.read_csv("scored.csv", dtype=str)
    assert set(written.prediction) == {"007", "010"}
    assert list(written.columns[-2:]) == ["probability_007", "probability_010"]


@pytest.mark.parametrize(
    ("values", "positive"),
    [
        ([0, 1, 1], 1),
        (["No", "Yes", "Yes"], "Yes"),
        ([False, True, True], True),
        (["bad", "good", "good"], "bad"),
    ],
)
def test_the_positive_label_is_one_true_yes_or_the_rarer(values, positive):
    assert problem_of(hiring().assign(hired=values * 200)).target.labels[1] == positive


def test_the_task_follows_the_count_of_values():
    def task(count, form="{}"):
        return problem_of(
            hiring().assign(hired=[form.format(i % count) for i in range(600)])
        ).target.task

    assert [task(2), task(3), task(20), task(21)] == [
        "binary",
        "multiclass",
        "multiclass",
        "regression",
    ]
    with pytest.raises(FairAutoMLError, match="set `task` to multiclass"):
        task(21, "c{}")


def test_rows_with_no_target_are_left_out_and_counted():
    table = hiring()
    problem = problem_of(table.assign(hired=table.hired.mask(table.index < 12)))
    assert_same_problem(problem, problem_of(table[12:]))
    assert "Left out 12 rows with no 'hired'." in problem.notes


def test_a_class_with_fewer_rows_than_folds_is_trained_on_or_named():
    table = hiring(300)
    table.loc[0, "hired"] = "maybe"
    model = quick(table, families=None, mitigations=None)
    assert model.classes_.tolist() == ["maybe", "no", "yes"]
    assert not [each for each in model.run_.record.absent if each.kind == "failed"]
    with pytest.raises(FairAutoMLError, match="'maybe'"):
        quick(table[table.hired != "no"])


def test_one_percent_of_positives_gives_a_model_that_selects_that_share():
    def rare(rows, seed):
        table = hiring(rows, seed)
        risk = table.skill + 0.15 * table.hours + np.random.default_rng(seed).normal(size=rows)
        return table.assign(hired=(risk > risk.quantile(0.99)) * 1)

    model = quick(rare(20_000, 0), mitigations="ScoreCorrection", threshold=0.6)
    assert model.fair_
    assert model.model_.cutoff < 0.3
    assert model.predict(rare(20_000, 1)).mean() == pytest.approx(0.01, abs=0.003)


def test_a_group_with_no_positives_is_named_as_not_judged():
    table = hiring(900)
    table.loc[:99, ["sex", "hired", "skill"]] = ["Other", "no", -1]
    model = quick(table, metric="eod", mitigations=None)
    assert "Not judged: In 'sex': the true positive rate of 'Other'" in model.verdict_


def test_rows_with_no_group_are_trained_on_and_listed_outside_the_verdict():
    table = hiring()
    table.loc[:49, "sex"] = None
    model = quick(table)
    figures = model.run_.record.models[0].assessment
    assert figures.rows == 600
    assert [(row.kind, row.samples) for row in figures.attributes[0].tables[0].rows][-1] == (
        "unknown",
        50,
    )
    assert "50 rows with no 'sex'" in model.verdict_


def test_what_cannot_be_judged_stops_the_run_before_training():
    table = hiring()
    table.loc[:9, "sex"] = "Other"
    with pytest.raises(FairAutoMLError, match="underprivileged group 'Other' cannot be judged"):
        problem_of(table, underprivileged="other")
    with pytest.raises(FairAutoMLError, match="attribute 'sex' cannot be judged"):
        problem_of(table[table.sex != "Male"])


def test_a_numeric_attribute_is_cut_into_bands():
    table = hiring().assign(age=np.resize(np.arange(20, 60), 600))
    quartiles = problem_of(table, sensitive=["age"])
    assert quartiles.attributes[0].sizes.tolist() == [150] * 4
    assert "under 30, 30 to under 40, 40 to under 50 and 50 and over" in quartiles.notes[0]
    banded = problem_of(table, sensitive=["age"], bands="AGE=40", underprivileged="40 and over")
    np.testing.assert_array_equal(banded.attributes[0].codes, table.age >= 40)
    with pytest.raises(FairAutoMLError, match="but also '59\\+'"):
        problem_of(table.assign(age=table.age.astype(str).replace("59", "59+")), sensitive=["age"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitive": ["sx"]}, "no column 'sx'.*nearest names are 'sex'"),
        ({"underprivileged": "femal"}, "no group 'femal'.*nearest names are 'Female'"),
        (
            {"sensitive": ["sex", "partner"], "underprivileged": "male"},
            "Say which, as in 'sex=Male'",
        ),
        ({"sensitive": ["town"]}, "60 groups, over the limit of 50"),
        ({"target": "town", "task": "multiclass"}, "60 classes, over the limit of 50"),
    ],
)
def test_a_misspelt_ambiguous_or_oversized_name_is_explained(options, message):
    table = hiring().assign(
        partner=["Male", "Female"] * 300, town=[f"t{i % 60}" for i in range(600)]
    )
    with pytest.raises(FairAutoMLError, match=message):
        problem_of(table, **options)


def test_columns_are_matched_by_position_unless_their_index_is_in_another_order():
    table = hiring()
    assert (
        quick(table, sensitive=table.sex.set_axis(table.index + 900)).verdict_
        == quick(table).verdict_
    )
    X, shuffled = table[FEATURES], table.sample(frac=1, random_state=0)
    for y, given in [
        (shuffled.hired, {}),
        (table.hired, {"sensitive_features": shuffled.sex}),
        (table.hired, {"sensitive_features": shuffled[["sex"]]}),
        (table.hired, {"groups": shuffled.years}),
    ]:
        with pytest.raises(FairAutoMLError, match=r"another order.*\.loc\[X.index\].*to_numpy"):
            FairAutoMLClassifier().fit(X, y, **given)
    FairAutoMLClassifier(families="Linear").fit(shuffled[FEATURES], shuffled.hired.to_numpy())
    with pytest.raises(FairAutoMLError, match="each of the 600 rows, got 599"):
        quick(table, sensitive=table.sex[1:])


def test_the_callers_data_is_unchanged():
    table = hiring().rename(columns={"skill": " skill "})
    table.loc[::5, ["hours", "team", "hired"]] = None
    X, y, before = table.drop(columns="hired"), table.hired, table.copy(deep=True)
    model = quick(table, mitigations=None).fit(X, y, sensitive_features=table.sex)
    model.explain(X)
    pd.testing.assert_frame_equal(table, before)
    pd.testing.assert_frame_equal(X, before.drop(columns="hired"))
