import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from tables import hiring, quick

from fairautoml import FairAutoMLWarning, load, read_table
from fairautoml.data.files import delimited

TABLE = hiring().assign(
    zip=np.resize(["007", "12", "345"], 600),
    joined=pd.date_range("2020-01-01", periods=600, freq="3D").strftime("%d/%m/%Y"),
    rate=np.resize(["5%", "45%", "80%", "12%"], 600),
)
ROWS = TABLE.drop(columns=["sex", "hired"])


@pytest.fixture(scope="module")
def run(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    TABLE.to_csv(folder / "a.csv", index=False)
    options = (
        "--target",
        "hired",
        "--sensitive",
        "sex",
        "--categorical",
        "zip",
        "--families",
        "Linear",
    )
    cli("train", folder / "a.csv", *options, "--output", folder / "run")
    return folder / "run"


@pytest.fixture
def predict(cli, here, run):
    def predict(rows, *options, status=0, **saving):
        rows.to_csv("new.csv", index=False, **saving)
        said = cli("predict", run, "new.csv", "--output", "out.csv", *options, status=status)
        return said if status else (pd.read_csv("out.csv", dtype={"zip": str}), said)

    return predict


@pytest.fixture(scope="module")
def expected(run):
    return load(run).predict_proba(ROWS)[:, 1]


def test_the_output_is_the_input_plus_predictions(predict, expected, monkeypatch):
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 100)
    monkeypatch.setattr(delimited, "_FEWEST_CHUNK_ROWS", 1)
    written, _ = predict(ROWS)
    pd.testing.assert_frame_equal(written[ROWS.columns], ROWS)
    assert list(written.columns[-3:]) == ["prediction", "probability_no", "probability_yes"]
    np.testing.assert_allclose(written.probability_yes, expected)
    np.testing.assert_array_equal(written.prediction == "yes", expected > 0.5)


def test_order_case_extra_columns_and_dialect_make_no_difference(predict, expected):
    rows = TABLE.iloc[:, ::-1].rename(columns=str.upper).assign(extra="x")
    written, _ = predict(rows, sep=";", decimal=",", encoding="utf-16")
    np.testing.assert_allclose(written.probability_yes, expected)


@pytest.mark.parametrize("row", [0, 1, 2, 599])
def test_one_row_alone_predicts_as_in_the_full_file(predict, expected, row):
    assert predict(ROWS[row : row + 1])[0].probability_yes[0] == pytest.approx(expected[row])


def test_values_in_another_type_predict_the_same(run, expected):
    retyped = [
        ROWS.astype({"years": float, "team": "category"}),
        ROWS.astype(str),
        ROWS.astype(object),
        ROWS.assign(zip=ROWS.zip.astype(int)),
        ROWS.assign(zip=ROWS.zip.astype(float).astype(str)),
        ROWS.assign(joined=pd.to_datetime(ROWS.joined, dayfirst=True)),
        ROWS.assign(rate=ROWS.rate.str[:-1].astype(float) / 100),
        ROWS.assign(joined=np.arange(600) * 3 + 43831),  # as a sheet counts days
        ROWS.assign(joined=pd.to_datetime(ROWS.joined, dayfirst=True).dt.strftime("%Y%m%d")),
        ROWS.assign(years=ROWS.years.astype(str).str.replace("1", "\uff11")),
        ROWS.to_dict("records"),
    ]
    for rows in retyped:
        np.testing.assert_allclose(load(run).predict_proba(rows)[:, 1], expected)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS.drop(columns="hours"), "lacks the column 'hours'"),
        (ROWS.assign(hours="forty"), "'hours' must hold numbers, got 'forty'"),
        (ROWS.assign(rate=45), "'rate' held percentages"),
    ],
)
def test_a_missing_or_unreadable_column_is_named(predict, rows, message):
    assert message in predict(rows, status=2)
    assert not Path("out.csv").exists()


def test_unseen_categories_and_new_blanks_are_predicted_and_counted(predict, run):
    rows = ROWS.assign(
        team=ROWS.team.mask(ROWS.index < 3, "moon"), hours=ROWS.hours.mask(ROWS.index < 7)
    )
    written, said = predict(rows)
    assert written.probability_yes.between(0, 1).all()
    assert "3 cells in 'team': a category that training did not have" in said
    assert "7 cells in 'hours': blank" in said
    with pytest.warns(FairAutoMLWarning, match="3 cells in 'team'"):
        load(run).predict(rows)


def test_nothing_of_the_users_is_lost(cli, predict, run):
    written, said = predict(ROWS.assign(prediction="mine", prediction_input="also mine"))
    assert set(written.prediction) == {"yes", "no"}
    assert (set(written.prediction_input), set(written.prediction_input_input)) == (
        {"also mine"},
        {"mine"},
    )
    assert "kept as 'prediction_input_input'" in said
    before = Path("new.csv").read_bytes()
    assert "must not be the input" in cli(
        "predict", run, "new.csv", "--output", "./new.csv", status=2
    )
    assert Path("new.csv").read_bytes() == before


@pytest.mark.parametrize("source", ["in.csv", "in.parquet", "in.xlsx"])
@pytest.mark.parametrize("output", ["out.tsv", "out.csv.gz", "out.parquet", "out.xlsx"])
def test_the_outputs_name_sets_its_format(cli, here, run, expected, source, output):
    rows = ROWS[:40].assign(note=['a "b",\tc\nd', None] * 20, count=pd.array([1, None] * 20))
    {"csv": rows.to_csv, "parquet": rows.to_parquet, "xlsx": rows.to_excel}[source[3:]](
        source, index=False
    )
    cli("predict", run, source, "--output", output)
    written = read_table(output)
    np.testing.assert_allclose(written.probability_yes.astype(float), expected[:40])
    assert (written.zip[0], written.note[0], str(written["count"][0])) == ("007", rows.note[0], "1")


def test_a_moved_run_and_a_named_model_predict(cli, here, run, expected):
    shutil.copytree(run, "moved")
    np.testing.assert_array_equal(load("moved").predict_proba(ROWS)[:, 1], expected)
    twin = load("moved").name.split("__")[0]
    cli("export", "moved", "--model", twin.lower(), "--output", "twin.zip")
    assert load("twin.zip").name == twin
    assert "nearest names" in cli("export", "moved", "--model", "Linaer", status=2)


def test_reasons_are_the_columns_that_pushed_towards_the_rows_own_label(predict, run):
    written, _ = predict(ROWS[:60], "--explain")
    contributions = load(run).explain(ROWS[:60]).drop(columns="(base)")
    assert written.reason_4.isna().any()
    for row, (_, values) in zip(written.to_dict("records"), contributions.iterrows(), strict=True):
        pushes = values if row["prediction"] == "yes" else -values
        top = values[pushes[pushes > 0].nlargest(4).index]
        ranks = [rank for rank in range(1, 5) if pd.notna(row[f"reason_{rank}"])]
        assert [row[f"reason_{rank}"] for rank in ranks] == list(top.index)
        assert [row[f"reason_{rank}_shap"] for rank in ranks] == pytest.approx(list(top))


def test_a_lone_number_with_two_readings_follows_training_or_is_refused(cli, here):
    table = hiring().assign(skill=lambda rows: (rows.skill + 3.0001).round(3))[["skill", "hired"]]
    table.to_csv("a.csv", index=False, sep=";", decimal=",")
    cli("train", "a.csv", "--families", "Linear", "--output", "run")
    Path("one.csv").write_text("id;skill\n7;3,125\n")
    cli("predict", "run", "one.csv", "--output", "out.csv")
    expected = load("run").predict_proba({"skill": 3.125})[0, 1]
    assert pd.read_csv("out.csv").probability_yes[0] == pytest.approx(expected)
    for cell in ('"3,125"', "3.125"):
        Path("one.csv").write_text(f"id,skill\n7,{cell}\n")
        assert "could hold a decimal mark" in cli("predict", "run", "one.csv", status=2)


def test_a_percent_sign_is_read_in_the_units_of_training():
    for unit in (1, 0.01):
        table = hiring().assign(skill=lambda rows, unit=unit: (50 + 10 * rows.skill).round() * unit)
        model, signed = quick(table), table.assign(skill=(table.skill / unit).map("{:.0f}%".format))
        np.testing.assert_allclose(
            model.predict_proba(signed), model.predict_proba(table), rtol=1e-5
        )


def test_written_files_keep_their_name_and_their_times(cli, here, run):
    ROWS[:5].assign(at=pd.Timestamp("2024-05-06 07:08")).to_parquet("in.parquet")
    cli("predict", run, "in.parquet", "--output", "out.csv.gz")
    assert Path("out.csv.gz").read_bytes()[10:18] == b"out.csv\0"
    cli("predict", run, "in.parquet", "--output", "out.xlsx")
    assert "hh:mm" in openpyxl.load_workbook("out.xlsx").active["H2"].number_format
