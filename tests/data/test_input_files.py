"""Files as people save them give the same problem as the clean file, or a clear error."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import assert_same_problem, hiring, problem_of

from fairautoml import FairAutoMLError
from fairautoml.base import limits

CLEAN = hiring(200).replace({"team": {"lab": "café", "desk": "größe €"}})
CSV = CLEAN.to_csv(index=False)
EUROPEAN = CLEAN.to_csv(index=False, sep=";", decimal=",")

SAVED = {
    "semicolons and decimal commas": EUROPEAN.encode(),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=",").encode(),
    "tabs": CLEAN.to_csv(index=False, sep="\t").encode(),
    "a byte-order mark": CSV.encode("utf-8-sig"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "UTF-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "CRLF": CSV.replace("\n", "\r\n").encode(),
    "CR": CSV.replace("\n", "\r").encode(),
    "blank rows": ("\n" + CSV.replace("\n", "\n\n,,,,,\n", 5) + "\n\n").encode(),
    "a title": ("Hiring, 2026\nExported today\n\n" + CSV).encode(),
    "a padded title": ("Hiring;;;;;\n;;;;;\n" + EUROPEAN).encode(),
    "a separator hint": ("sep=;\n" + EUROPEAN).encode(),
    "padded cells": CSV.replace(",", " ,  ").encode(),
    "padded quoted cells": CLEAN.to_csv(index=False, quoting=1).replace(",", " , ").encode(),
    "a title with commas": ("Applicants, all offices, January to March, 2024\n" + CSV).encode(),
    "trailing separators": CSV.replace("\n", ",\n").encode(),
    "every cell quoted": CLEAN.to_csv(index=False, quoting=1).encode(),
    "a pandas index": CLEAN.to_csv().encode(),
    "a footer": (CSV + "Total: 200 rows\n").encode(),
}


def saved(content, name="people.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def with_column(cells, **options):
    """The problem from a file with one more column, and that column's values."""
    problem = problem_of(saved(CLEAN.assign(extra=cells).to_csv(index=False, **options)))
    return problem, problem.X[:, len(CLEAN.columns) - 2 :]


@pytest.mark.parametrize("form", SAVED)
def test_an_untidy_file_gives_the_same_problem(here, form):
    found = problem_of(saved(SAVED[form]))
    assert_same_problem(found, problem_of(CLEAN))
    assert set(found.encoder.features[-1].levels) == {"field", "café", "größe €"}


def test_every_format_gives_the_same_problem(here):
    saved(gzip.compress(CSV.encode()), "a.csv.gz")
    CLEAN.to_csv("a.tsv.gz", index=False, sep="\t")
    CLEAN.set_axis(np.arange(200)[::-1] ** 2).to_parquet("a.parquet")
    with pd.ExcelWriter("a.xlsx") as workbook:
        pd.DataFrame(["About this file"]).to_excel(workbook, sheet_name="Cover")
        CLEAN.to_excel(workbook, sheet_name="Data", index=False, startrow=3, startcol=1)
        workbook.sheets["Data"].write(0, 1, "Hiring")
    for path in here.iterdir():
        assert problem_of(path).fingerprint() == problem_of(CLEAN).fingerprint(), path


def test_a_cell_merged_down_a_sheet_fills_its_rows(here):
    grouped = CLEAN.sort_values("sex", kind="stable")
    grouped.set_index(["sex", "team"]).to_excel("a.xlsx", merge_cells=True)
    np.testing.assert_array_equal(
        problem_of(Path("a.xlsx")).attributes[0].codes, grouped.sex == "Male"
    )


@pytest.mark.parametrize("symbol", ["€", "≥", "✓", "±°"])
def test_symbols_in_utf_8_are_not_taken_for_another_encoding(here, symbol):
    table = hiring(200).assign(band=[f"{symbol}x{row % 7}" for row in range(200)])
    assert f"{symbol}x3" in problem_of(saved(table.to_csv(index=False))).encoder.features[-1].levels


def test_a_hidden_sheet_is_not_read(here):
    with pd.ExcelWriter("a.xlsx") as workbook:
        CLEAN.to_excel(workbook, sheet_name="Data", index=False)
        hiring(400).to_excel(workbook, sheet_name="Old", index=False)
        workbook.sheets["Old"].hide()
    assert len(problem_of(Path("a.xlsx")).y) == 200


def test_an_accent_far_into_a_file_is_decoded(here):
    plain = hiring(200).assign(pad="x" * 12_000)
    plain.loc[195:, "team"] = "café"
    problem = problem_of(saved(plain.to_csv(index=False).encode("cp1252")))
    assert "café" in problem.encoder.features[-1].levels


def test_spellings_of_one_value_are_merged_and_reported(here):
    untidy = CLEAN.copy()
    for column in ("sex", "team", "hired"):
        untidy.loc[::7, column] = " " + untidy[column][::7].str.upper().str.replace("SS", "ß")
    problem = problem_of(saved(untidy.to_csv(index=False)))
    assert_same_problem(problem, problem_of(CLEAN))
    assert problem.target.labels == ["no", "yes"]
    assert any("'FEMALE' as 'Female'" in note for note in problem.notes)
    assert len(problem_of(untidy, categorical="team").encoder.features[-1].levels) == 6


@pytest.mark.parametrize("blank", ["", "NA", "N/A", "?", "null", "#N/A", "-"])
def test_blanks_among_numbers_are_missing(here, blank):
    _, values = with_column([blank if row % 5 == 0 else str(row % 13) for row in range(200)])
    np.testing.assert_array_equal(np.isnan(values[:, 0]), np.arange(200) % 5 == 0)


def test_none_and_na_are_kept_as_categories_and_groups(here):
    table = CLEAN.assign(
        team=["None", "BSc", "NA", "MSc"] * 50, sex=["NA", "ZA", "None", "ZA", "NA"] * 40
    )
    problem = problem_of(saved(table.to_csv(index=False)))
    assert set(problem.encoder.features[-1].levels) == {"None", "BSc", "NA", "MSc"}
    assert problem.attributes[0].groups == ["NA", "None", "ZA"]


def test_na_beside_two_labels_is_missing_but_none_is_a_class(here):
    for third, task in (("NA", "binary"), ("None", "multiclass")):
        table = CLEAN.assign(hired=CLEAN.hired.mask(CLEAN.index < 20, third))
        assert problem_of(saved(table.to_csv(index=False))).target.task == task


@pytest.mark.parametrize(
    "write",
    [
        "{:,}".format,
        "${:,}".format,
        "€{:,}".format,
        "{:,.2f} €".format,
        lambda value: f"{value:,}".replace(",", "\u202f"),
        lambda value: f"{value:,.1f}".translate(str.maketrans(",.", ".,")),
        lambda value: f"({-value:,})" if value < 0 else f"{value:,}",
        "{}%".format,
    ],
)
def test_formatted_numbers_are_numbers(here, write):
    amounts = (np.arange(200) % 61 * 97 - 1500).tolist()
    np.testing.assert_allclose(
        with_column(list(map(write, amounts)))[1], with_column(amounts)[1], atol=1e-6
    )


def test_the_files_other_columns_settle_its_decimal_mark(here):
    cells = [f"{1 + row % 9}.{row % 7}25" for row in range(200)]
    assert with_column(cells, sep=";", decimal=",")[0].encoder.features[-1].centre > 1000
    assert with_column(cells, sep=";")[0].encoder.features[-1].centre < 10
    bare = CLEAN[["years", "sex", "hired"]].assign(extra=cells)
    with pytest.raises(
        FairAutoMLError, match=r"'extra', '1\.025' could hold a decimal mark or a thousands"
    ):
        problem_of(saved(bare.to_csv(index=False, sep=";")))
    with pytest.raises(FairAutoMLError, match="could hold a decimal mark"):
        problem_of(saved(bare.to_csv(index=False, sep="\t")))


def test_a_few_words_among_measurements_are_blank_and_reported(here):
    problem, values = with_column(["refused" if row == 3 else str(row % 50) for row in range(200)])
    assert np.isnan(values[:, 0]).sum() == 1
    assert "took 1 unreadable cell as blank; the first is in line 5" in " ".join(problem.notes)


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%Y/%m/%d",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S EST",
        "%d%b%Y:%H:%M:%S",
        "%Y年%m月%d日",
    ],
)
def test_dates_in_common_spellings_become_the_same_features(here, spelling):
    dates = pd.date_range("1965-01-01", periods=200, freq="101D")
    problem, values = with_column(dates.strftime(spelling))
    assert problem.encoder.features[-1].kind == "date"
    np.testing.assert_array_equal(values[:, 0] - values[0, 0], np.arange(200) * 101)
    np.testing.assert_array_equal(values[:, 1:3], np.column_stack([dates.month, dates.day_of_week]))
    np.testing.assert_array_equal(values, problem_of(CLEAN.assign(extra=dates)).X[:, 4:])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "'extra', day and month are ambiguous"),
        (["13/02/2024", "02/13/2024"], "'extra' has some"),
        ([f"24-11-{day}" for day in range(10, 26)], "start with the year"),
    ],
)
def test_dates_of_uncertain_order_are_refused(here, cells, message):
    with pytest.raises(FairAutoMLError, match=message):
        with_column(np.resize(cells, 200))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "1,2,3,desk,Male,yes,surplus\n", "line 202, has 7 cells"),
        (CSV.replace("field", '"field', 1), "quote that is not closed"),
        (CSV.replace("years", "skill"), "repeats the column name 'skill'"),
        ("", "people.csv is empty"),
        ("\n\n", "people.csv is empty"),
        ("a,b,c\n", "people.csv has no rows"),
        (bytes(range(256)) * 20, "is not text"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_refused_by_line_column_or_path(cli, here, content, message):
    assert message in cli("train", saved(content), status=2)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz", "absent.csv"])
def test_a_file_that_is_not_what_its_name_says_is_refused(cli, here, name):
    if name != "absent.csv":
        saved(CSV, name)
    assert name in cli("train", name, status=2)


@pytest.mark.parametrize(
    ("limit", "unit"),
    [
        ("MAX_ROWS", "rows"),
        ("MAX_COLUMNS", "columns"),
        ("MAX_CELLS", "cells"),
        ("MAX_UNPACKED_BYTES", "unpacked bytes"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_that_limit(cli, here, monkeypatch, limit, unit):
    monkeypatch.setattr(limits, limit, 5)
    CLEAN.to_parquet("a.parquet")
    for path in (saved(gzip.compress(CSV.encode()), "a.csv.gz"), "a.parquet"):
        assert f"over the limit of 5 {unit}" in cli("train", path, status=2)


def test_one_endless_line_is_refused(cli, here):
    assert "has a line over the limit" in cli(
        "train", saved(gzip.compress(b"0" * 10**7), "a.csv.gz"), status=2
    )
