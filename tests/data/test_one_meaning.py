"""One value gives one prediction, from CSV, xlsx, Parquet and Python."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import hiring, problem_of, quick

from fairautoml import FairAutoMLClassifier, FairAutoMLError, read_table

ROWS = 120
START = pd.Timestamp("2021-03-01")
# Each kind of column, from whole numbers between 0 and 999.
KINDS = {
    "decimals": lambda n: n / 8 - 40,
    "whole numbers": lambda n: pd.array(n * 1000 + 7, dtype="Int64"),
    "flags": lambda n: pd.array(n > 500, dtype="boolean"),
    "categories": lambda n: np.array(["desk", "Café", "NAT", "x, y"])[n // 250],
    "percentages": lambda n: [f"{each / 5}%" for each in n],
    "units": lambda n: [f"{each / 10} kg" for each in n],
    "money": lambda n: [f"${each * 37:,}.50" for each in n],
    "refusals": lambda n: [int(each) if each % 5 else "Refused" for each in n],
    "dates": lambda n: (START + pd.to_timedelta(n, "D")).date,
    "moments": lambda n: START + pd.to_timedelta(n * 517, "min"),
    "zoned moments": lambda n: (START + pd.to_timedelta(n * 517, "min")).tz_localize("Asia/Tokyo"),
    "times of day": lambda n: [datetime.time(*divmod(int(each), 60)) for each in n],
    "durations": lambda n: pd.to_timedelta(n * 7, "min"),
}


def through_each_format(table, folder):
    table.to_csv(folder / "a.csv", index=False)
    mixes = table.z.dtype == object and table.z.dropna().map(type).nunique() > 1
    (table.astype({"z": "string"}) if mixes else table).to_parquet(folder / "a.parquet")
    workbook = openpyxl.Workbook()
    workbook.active.append(list(table))
    for row in table.astype(object).where(table.notna(), None).to_numpy():
        # A sheet has no zones: it holds the time on the clock.
        workbook.active.append(
            [c.replace(tzinfo=None) if isinstance(c, pd.Timestamp) else c for c in row]
        )
    workbook.save(folder / "a.xlsx")
    return [table, *(read_table(folder / f"a.{end}") for end in ("csv", "parquet", "xlsx"))]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=2)
@given(seed=st.integers(0, 999), blanks=st.sampled_from([0.1, 0]))
def test_every_pair_of_formats_predicts_alike(kind, seed, blanks, tmp_path):
    rng = np.random.default_rng(seed)
    numbers = rng.integers(1000, size=ROWS)
    y = numbers > 500
    z = pd.Series(KINDS[kind](numbers)).mask(rng.random(ROWS) < blanks)
    tables = through_each_format(
        pd.DataFrame({"noise": rng.normal(size=ROWS).round(2), "z": z}), tmp_path
    )
    models = [FairAutoMLClassifier(families="Linear").fit(table, y) for table in tables]
    assert models[0].score(tables[0], y) > 0.75
    for model in models:
        for table in tables:
            np.testing.assert_allclose(
                model.predict_proba(table), models[0].predict_proba(tables[0]), atol=1e-4
            )


def with_z(cells):
    return pd.DataFrame({"x": np.arange(len(cells)) % 3, "z": cells})


SPELLINGS = [(False, True), (0, 1), ("no", "yes"), ("N", "Y"), ("FALSE", "TRUE"), (0.0, 1.0)]


@pytest.mark.parametrize("trained", SPELLINGS)
def test_true_and_false_are_one_value_in_any_spelling(trained):
    y = np.arange(100) % 2
    model = FairAutoMLClassifier(families="Linear").fit(with_z(np.array(trained)[y]), y)
    for spelling in SPELLINGS:
        rows = with_z(np.array(spelling)[y])
        np.testing.assert_array_equal(model.predict(rows), y)
        assert model.predict(rows[1:2])[0] == 1


@pytest.mark.parametrize(("centre", "is_formatted"), [(0.6, False), (2.5, True)])
def test_shares_with_some_over_150_percent_match_text(centre, is_formatted, tmp_path):
    shares = np.abs(np.random.default_rng(0).normal(centre, 0.45, 400)).round(2)
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        with_z(shares).to_excel(book, index=False)
        if is_formatted:
            book.sheets["Sheet1"].set_column(1, 1, None, book.book.add_format({"num_format": "0%"}))
    model = FairAutoMLClassifier(families="Linear").fit(
        read_table(tmp_path / "a.xlsx"), shares > centre
    )
    as_text = with_z([f"{each:.0%}" for each in shares])
    np.testing.assert_allclose(
        model.predict_proba(as_text), model.predict_proba(with_z(shares)), atol=1e-5
    )


def test_a_percent_sign_beside_numbers_of_unclear_scale_is_refused():
    values = np.linspace(0.1, 2.2, 100).round(2)
    model = FairAutoMLClassifier(families="Linear").fit(with_z(values), values > 1)
    with pytest.raises(FairAutoMLError, match="shares or points"):
        model.predict(with_z(["1.2%", "3%"]))


def encoded(cells):
    problem = problem_of(hiring(len(cells)).assign(z=cells))
    return problem.encoder.features[-1], problem.X[:, 4:], problem


@pytest.mark.parametrize("ending", ["+09:00", "-0500", "Z", " UTC", " CEST", ".000+02"])
def test_a_time_is_the_one_on_the_clock(ending):
    moments = pd.date_range("2023-01-01", periods=200, freq="437min")
    np.testing.assert_array_equal(
        encoded(moments.strftime("%Y-%m-%dT%H:%M:%S") + ending)[1], encoded(moments)[1]
    )


@pytest.mark.parametrize("form", ["%H:%M", "%I:%M %p", "%H:%M:%S"])
def test_times_of_day_are_numbers(form):
    moments = pd.date_range("2023-01-01", periods=200, freq="7min")
    np.testing.assert_allclose(
        encoded(moments.strftime(form))[1], encoded(np.arange(200) * 7 / 1440)[1], atol=1e-5
    )


@pytest.mark.parametrize("form", ["%Y-%b-%d", "%b %d, %y", "%d-%b-%y", "%A, %d %B %Y"])
def test_named_months_and_short_years(form):
    days = pd.date_range("1945-07-02", periods=200, freq="131D")
    np.testing.assert_array_equal(encoded(days.strftime(form))[1], encoded(days)[1])


def test_another_unit_is_refused_by_its_place():
    weights = np.arange(100) / 2 + 50
    model = FairAutoMLClassifier(families="Linear").fit(
        with_z([f"{w} kg" for w in weights]), weights > 70
    )
    assert model.predict(with_z(["90KG", 55])).tolist() == [True, False]
    with pytest.raises(FairAutoMLError, match="'150 lb' in row 1"):
        model.predict(with_z(["90 kg", "150 lb"]))


def test_a_column_that_is_mostly_pooled_is_said(cli, here):
    hiring().assign(z=[f"c{n % 200 if n > 60 else 0}" for n in range(600)]).to_csv(
        "a.csv", index=False
    )
    assert "too rare to learn from" in cli(
        "train", "a.csv", "--target", "hired", "--families", "Linear"
    )


def test_nat_is_a_group_and_na_a_class():
    table = hiring().assign(sex=["WHI", "NAT"] * 300, hired=["NA", "EU", "AS"] * 200)
    model = quick(table)
    assert model.classes_.tolist() == ["AS", "EU", "NA"]
    assert [each.name for each in model.run_.record.data.groups["sex"][1:]] == ["NAT", "WHI"]


def test_a_feature_that_y_is_named_after_is_kept():
    X = hiring()[["skill", "years", "team"]]
    for y in (X.skill > 0, X.years > 10):
        assert y.name in FairAutoMLClassifier(families="Linear").fit(X, y).model_.features


def test_a_target_of_few_numbers_is_offered_as_a_regression(cli, here):
    hiring().assign(hired=np.arange(600) % 5).to_csv("a.csv", index=False)
    assert "pass --task regression" in cli("train", "a.csv", "--families", "Linear")


def test_a_near_copy_of_the_target_is_a_leak_and_names_are_left_out():
    table = hiring()
    table["status"] = (table.hired == "yes") ^ (table.index % 33 == 0)
    table["First Name"] = [f"Name{chr(65 + n % 26)}" for n in range(600)]
    table["surname"] = [f"Other{chr(65 + n % 25)}" for n in range(600)]
    problem = problem_of(table)
    assert "'status' all but gives away" in problem.warnings[0]
    assert sum("people's names" in note for note in problem.notes) == 2
