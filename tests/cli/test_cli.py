import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_ratio
from sklearn.metrics import log_loss
from tables import hiring

from fairautoml import load

QUICK = ("--families", "Linear")


@pytest.fixture
def data(here):
    hiring().to_csv("people.csv", index=False)
    return "people.csv"


def test_the_sample_ends_with_a_fair_model_a_report_and_an_export(cli, here):
    said = cli("train", "--sensitive", "gender", "--underprivileged", "female", "--metric", "dpr")
    assert "bundled sample" in said
    assert "'income', the last column (binary; positive label '>50K')" in said
    assert "is the best model, and it is fair" in said
    assert "Female (underprivileged)" in said
    assert "fairautoml export fairautoml-run" in said
    board = pd.read_csv("fairautoml-run/leaderboard.csv")
    required = ["name", "family", "mitigation", "loss", "fairness", "fair", "best", "seconds"]
    assert list(board.columns[:8]) == required
    best = board.query("best").iloc[0]
    assert best.fair
    assert best.loss < 0.32
    assert best["underprivileged_gender=Female"] == pytest.approx(best.fairness)
    assert Path("fairautoml-run/report.html").stat().st_size < 10_000_000
    record = json.loads(Path("fairautoml-run/run.json").read_text())
    assert (record["data"]["rows"], record["options"]["seed"]) == (32_561, 0)
    assert "lightgbm" in record["versions"]
    cli("export", "fairautoml-run", "--output", "model.zip")
    assert load("model.zip").name == best["name"]


def test_help_imports_no_learner():
    program = (
        "import sys; from fairautoml.cli.app import app;"
        "app(['train', '--help'], standalone_mode=False);"
        "assert not {'sklearn', 'lightgbm', 'xgboost', 'shap', 'numpy'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert "--sensitive" in done.stdout


def test_test_rows_are_scored_once_with_the_chosen_model(cli, data):
    later = hiring(800, seed=1)
    later.rename(columns=str.upper).to_csv("later.csv", index=False)
    said = cli(
        "train", data, "--sensitive", "sex", *QUICK, "--test", "later.csv", "--output", "run"
    )
    model, test = load("run"), json.loads(Path("run/run.json").read_text())["test"]
    selected = model.predict(later) == "yes"
    assert "On later.csv (800 rows)" in said
    assert test["loss"] == pytest.approx(log_loss(later.hired, model.predict_proba(later)))
    assert test["fairness"] == pytest.approx(
        demographic_parity_ratio(selected, selected, sensitive_features=later.sex)
    )


def test_require_fair_sets_the_exit_status(cli, data):
    unfair = (
        "train",
        data,
        "--sensitive",
        "sex",
        *QUICK,
        "--mitigations",
        "none",
        "--threshold",
        "0.99",
    )
    assert "No fair model was found" in cli(*unfair)
    cli(*unfair, "--require-fair", status=3)
    assert "No fair model was found" in cli("export", "fairautoml-run-2")


def test_the_verdict_says_when_the_underprivileged_group_is_the_better_served(cli, data):
    said = cli("train", data, "--sensitive", "sex", "--underprivileged", "SEX=male", *QUICK)
    assert "Before mitigation it was the best-served group" in said


def test_the_verdict_names_the_other_labels_gap(cli, data):
    said = cli(
        "train", data, "--sensitive", "sex", *QUICK, "--cutoff", "0.1", "--mitigations", "none"
    )
    assert "parity ratio of the other label, 'no', for 'sex'" in said


def test_only_an_earlier_run_is_overwritten_and_the_users_files_stay(cli, data):
    train = ("train", data, *QUICK, "--output")
    cli(*train, "run")
    Path("run/notes.txt").write_text("mine")
    assert "--overwrite" in cli(*train, "run", status=2)
    cli("train", data, "--families", "DecisionTree", "--output", "run", "--overwrite")
    assert Path("run/notes.txt").read_text() == "mine"
    assert [path.name[:12] for path in Path("run/models").iterdir()] == ["DecisionTree"]
    Path("other").mkdir()
    Path("other/run.json").write_text("{}")
    assert "not an earlier run" in cli(*train, "other", "--overwrite", status=2)
    assert "not a model file" in cli("export", "run", "--output", data, status=2)
    assert "part of a run" in cli(
        "predict", "run", data, "--output", "run/leaderboard.csv", status=2
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "dpx"], "no metric 'dpx'"),
        (["--metric", "glr"], "metric must be dpr, dpd, eor, eod, eopr"),
        (["--threshold", "80"], "--threshold must be a number from 0 to 1"),
        (["--families", "LigthGBM"], "nearest names are 'LightGBM'"),
        (["--bands", "years"], "bands must look like age=25,60"),
        (["--underprivileged", "female"], "Add --sensitive"),
        (["--sensitive", "hired"], "both the target and an attribute"),
        (["--positive", "maybe"], "no label 'maybe'"),
        (["--task", "regression"], "must hold numbers"),
        (["--target", "team", "--sensitive", "sex", "--mitigations", "Reduction"], "multiclass"),
        (["--test", "absent.csv"], "no file absent.csv"),
    ],
)
def test_bad_options_exit_2_with_the_cause(cli, data, here, arguments, message):
    assert message in cli("train", data, *arguments, status=2)
    assert [path.name for path in here.iterdir()] == [data]
