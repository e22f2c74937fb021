"""Rows that are one person's are found and kept together, and other equal rows are left alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import problem_of, quick, scores_table

from fairautoml import FairAutoMLClassifier, FairAutoMLRegressor, audit
from fairautoml.training.splits import Splitter

PEOPLE = scores_table(500)
FRESH = scores_table(20_000, seed=9)


def visits(people=PEOPLE, times=6, varying=("x5",)):
    table = pd.concat([people] * times).rename_axis("client").reset_index()
    rng = np.random.default_rng(1)
    return table.assign(**{name: rng.normal(size=len(table)).round(3) for name in varying})


def people_found(table, sensitive=("sex",)):
    problem = problem_of(table, "y", sensitive)
    return problem.sampling.count(len(problem.y)), len(problem.y)


def oversampled():
    positives = PEOPLE[PEOPLE.y == 1].sample(900, replace=True, random_state=0)
    return pd.concat([PEOPLE, positives])


@pytest.mark.parametrize("sensitive", [("sex",), ()])
@pytest.mark.parametrize(
    "table",
    [pd.concat([PEOPLE] * 2), pd.concat([PEOPLE, PEOPLE[:200]]), oversampled()],
    ids=["stacked", "partly copied", "oversampled"],
)
def test_copies_count_once(table, sensitive):
    people, rows = people_found(table.sample(frac=1, random_state=0), sensitive)
    assert people == 500
    assert rows < 520


def test_copies_are_found_behind_row_ids_and_coarse_features():
    coarse = scores_table(3000).round(0)
    table = pd.concat([coarse] * 2).assign(row_id=np.arange(6000))
    assert people_found(table)[1] == 3000


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.drop(columns="client"),
        lambda table: table.assign(client=table.client.map("p{}@x.test".format)),
        lambda table: table.drop(columns="client").assign(**table.filter(regex="x[0-4]").round(1)),
    ],
    ids=["a number", "no id", "an address", "coarse features"],
)
def test_visits_are_found(change):
    people, rows = people_found(change(visits()))
    assert 450 <= people <= 500
    assert rows == 3000


def test_visits_whose_outcomes_differ_are_found_too():
    table = visits().drop(columns="client")
    table["y"] = (table.x0 + table.x2 > np.random.default_rng(0).logistic(size=3000)) * 1
    assert people_found(table)[0] <= 500


def test_a_found_id_is_no_feature():
    assert "client" not in problem_of(visits(), "y").encoder.names


def unrelated(kind):
    table, rng = scores_table(4000), np.random.default_rng(2)
    school = 2 * rng.integers(60, size=4000) + (table.sex == "m")
    effect = rng.normal(0, 0.7, 120)[school]
    return {
        "yes or no": table.assign(**table.filter(like="x").drop(columns="sex").gt(0)),
        "a balance": table.assign(balance=np.where(table.x3 < 0, 0, (table.x3 * 300).round())),
        "a postcode": table.assign(postcode=[f"P{n}" for n in rng.integers(400, size=4000)]),
        "a school": table.assign(
            school=school.map("s{}".format), y=(table.x0 + effect > rng.logistic(size=4000)) * 1
        ),
    }[kind]


@pytest.mark.parametrize("kind", ["yes or no", "a balance", "a postcode", "a school"])
def test_equal_values_of_different_people_change_nothing(kind):
    assert people_found(unrelated(kind)) == (4000, 4000)


def test_the_samples_equal_rows_are_different_people():
    problem = problem_of(Path("sample_data/adult.csv.gz"), "income", ["gender"])
    assert problem.sampling.people is None


@pytest.mark.parametrize("groups", ["client", None])
def test_every_familys_accuracy_holds_on_new_people(groups):
    table = visits()
    model = FairAutoMLClassifier(mitigations="ScoreCorrection")
    model.fit(table.drop(columns="y"), table.y, sensitive_features="sex", groups=groups)
    assert "3,000 held-out rows of 500 people" in model.verdict_
    assert any("Found repeated rows" in note for note in model.notes_) == (groups is None)
    for row in model.leaderboard_.itertuples():
        assert row.accuracy < (model.run_.model(row.name).predict(FRESH) == FRESH.y).mean() + 0.05


def test_a_regressions_copies_are_found():
    table = PEOPLE.assign(y=PEOPLE.x0 + np.random.default_rng(5).normal(size=500))
    model = quick(pd.concat([table, table[:300]]), "y", estimator=FairAutoMLRegressor)
    assert "on 500 held-out rows" in model.verdict_


def test_no_split_parts_a_persons_rows():
    people = np.random.default_rng(0).permutation(np.repeat(np.arange(100), 4))
    splitter, rows = Splitter(0, people), np.arange(400)
    folds = splitter.folds(5, [people % 2])
    for fold in [*folds, *splitter.parts(rows, 5)]:
        assert len(fold.held)
        assert not set(people[fold.train]) & set(people[fold.held])
    for drawn in splitter.bags(rows, 1000, 3):
        assert pd.Series(drawn).groupby(people).nunique().max() == 1


def test_intervals_and_the_least_group_count_people():
    once = PEOPLE.assign(prediction=PEOPLE.y, client=np.arange(500))
    once.loc[:9, "sex"] = "x"
    many = audit(pd.concat([once] * 5), sensitive_features="sex", groups="client")
    pd.testing.assert_frame_equal(many.metrics, audit(once, sensitive_features="sex").metrics)
    assert "'x' (10 people)" in str(many)
