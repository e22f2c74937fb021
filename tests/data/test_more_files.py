"""Other encodings, other formats, and rows that are nobody's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tables import assert_same_problem, hiring, problem_of

from fairautoml import FairAutoMLError, load, read_table

CLEAN = hiring(200)
CSV = CLEAN.to_csv(index=False)
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def run(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "a.csv").write_text(CSV)
    cli("train", folder / "a.csv", "--families", "Linear", "--output", folder / "run")
    return folder / "run"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", ["Łódź", "mężczyzna"]),
        ("cp1251", ["женщина", "Москва"]),
        ("gbk", ["北京", "上海", "女"]),
        ("cp932", ["東京", "おおさか"]),
        ("cp1252", ["José", "Muñoz", "Zoë"]),
        ("cp1252", ["£5", "£1200"]),
        ("cp1252", ["Genève"]),
    ],
)
def test_an_encoding_is_read_and_named(cli, here, run, encoding, words):
    CLEAN[:6].assign(note=np.resize(words, 6)).to_csv("a.csv", index=False, encoding=encoding)
    assert "Read a.csv as " in cli("predict", run, "a.csv")
    assert set(pd.read_csv("scored.csv").note) == set(words)


def test_the_encoding_can_be_named(cli, here, run):
    CLEAN[:6].assign(note="Αθήνα").to_csv("a.csv", index=False, encoding="cp1253")
    cli("predict", run, "a.csv", "--encoding", "cp1253")
    assert set(pd.read_csv("scored.csv").note) == {"Αθήνα"}
    assert "such as cp1250" in cli("predict", run, "a.csv", "--encoding", "greekish", status=2)


def test_quoted_cells_pass_through_unchanged(here):
    notes = ['he said "no" , twice', 'a 5" , or "6" ', '"" ,', 'one\n"two" , three']
    CLEAN.assign(note=np.resize(notes, 200)).to_csv("a.csv", index=False)
    assert read_table("a.csv").note[:4].tolist() == notes


def test_a_column_that_is_there_twice_is_kept_once(here):
    pd.concat([CLEAN, CLEAN.years], axis=1).to_csv("a.csv", index=False)
    problem = problem_of(Path("a.csv"))
    assert_same_problem(problem, problem_of(CLEAN))
    assert "The column 'years' is there twice; kept one." in problem.notes


@pytest.mark.parametrize("columns", [list(CLEAN), ["team", "sex", "hired"], ["skill", "years"]])
def test_a_file_with_no_header_is_refused(here, columns):
    CLEAN[columns].to_csv("a.csv", index=False, header=False)
    CLEAN[columns].to_excel("a.xlsx", index=False, header=False)
    for name in ("a.csv", "a.xlsx"):
        with pytest.raises(FairAutoMLError, match="no header"):
            read_table(name)


@pytest.mark.parametrize("names", [range(6), [2019, 2020, 2021, 2022, "sex", "hired"]])
def test_numbers_may_name_columns(here, names):
    CLEAN.set_axis(names, axis=1).to_csv("a.csv", index=False)
    assert list(read_table("a.csv")) == list(map(str, names))


def test_further_formats_give_the_same_problem(here):
    CLEAN.to_excel("a.ods", index=False)
    CLEAN.to_stata("a.dta", write_index=False)
    Path("parts").mkdir()
    for number in range(2):
        CLEAN[100 * number : 100 * number + 100].to_parquet(f"parts/{number}.parquet")
    Path("parts/_SUCCESS").touch()
    for path in ("a.ods", "a.dta", "parts", FIXTURES / "hiring.xls", FIXTURES / "hiring.xpt"):
        assert_same_problem(problem_of(Path(path)), problem_of(CLEAN))


@pytest.mark.parametrize(
    ("name", "kind"), [("a.json", "JSON"), ("a.sav", "SPSS"), ("a.rds", "R file")]
)
def test_a_format_that_is_not_read_is_named(cli, here, name, kind):
    Path(name).write_text(CSV)
    assert kind in cli("train", name, status=2)


@pytest.mark.parametrize("ids", [range(200), np.arange(200) ** 2 % 7919])
def test_a_named_index_is_an_id_that_passes_through(cli, here, ids):
    CLEAN.set_axis(pd.Index(ids, name="person")).to_parquet("a.parquet")
    assert "Target: 'hired'" in cli("train", "a.parquet", "--families", "Linear", "--output", "run")
    assert "person" not in load("run").features
    cli("predict", "run", "a.parquet")
    assert pd.read_csv("scored.csv").person.tolist() == list(ids)


def test_rarer_parquet_types_are_read(cli, here, run):
    def part(rows):
        table = pa.Table.from_pandas(rows, preserve_index=False)
        table = table.set_column(1, "years", pa.array(rows.years.to_numpy(np.float16)))
        table = table.set_column(3, "team", table["team"].dictionary_encode())
        return table.set_column(
            4, "sex", pa.array(rows.sex.tolist(), pa.string_view())
        ).replace_schema_metadata()

    ordered = CLEAN.sort_values("team")
    with pq.ParquetWriter("a.parquet", part(ordered).schema) as writer:
        for start in (0, 100):
            writer.write_table(part(ordered[start : start + 100]))
    assert_same_problem(problem_of(Path("a.parquet")), problem_of(ordered))
    cli("predict", run, "a.parquet", "--output", "out.parquet")


def test_a_small_parquet_file_that_unpacks_past_the_limit_is_refused(cli, here):
    texts = pa.DictionaryArray.from_arrays(np.zeros(60_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"a": texts, "b": np.zeros(60_000)}), "a.parquet", store_schema=False)
    assert "over the limit" in cli("train", "a.parquet", status=2)


def test_a_bad_cell_is_named_by_its_line(cli, here, run):
    Path("a.csv").write_text("A title\n" + CSV + "\n0.1,many,40,desk,Male,no\n")
    assert "'many' in line 204" in cli("predict", run, "a.csv", status=2)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CSV + "Total,3000,7000,,,\n", "line 202, a row of totals"),
        (CSV.replace("\n", "\nz-score,years,h/week,,,\n", 1), "line 2, a row of units"),
        (CSV.replace("\n", "\n-,-,-,,,\n", 1), "line 2, a row of units"),
        (CSV + "Exported on Monday\n", "line 202, a row of notes"),
    ],
    ids=["totals", "units", "dashes", "a footnote"],
)
def test_a_row_that_is_nobodys_is_skipped_by_line(cli, here, run, text, note):
    Path("a.csv").write_text(text)
    assert note in cli("predict", run, "a.csv")
    assert len(pd.read_csv("scored.csv")) == 200


def test_a_full_stop_after_a_word_changes_nothing(here):
    stopped = CLEAN.copy()
    stopped.loc[::9, ["team", "sex", "hired"]] += "."
    assert_same_problem(problem_of(stopped), problem_of(CLEAN))


def test_a_firm_called_total_is_no_total(here):
    CLEAN.assign(firm=["Shell"] * 199 + ["Total"])[["firm", *CLEAN]].to_csv("a.csv", index=False)
    assert len(read_table("a.csv")) == 200
