"""onnxruntime agrees with `predict`."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from tables import FEATURES, people, quick

from fairautoml import FairAutoMLRegressor, load
from fairautoml.training.families.registry import FAMILIES


def table_of(rows, seed):
    rng, table = np.random.default_rng(seed), people(rows, seed)
    table["joined"] = pd.Timestamp("1968-01-01") + pd.to_timedelta(
        rng.integers(60_000, size=rows), "h"
    )
    table["town"] = [f"Town {n}" for n in rng.integers(25, size=rows)]
    table["pay"] += 3 * (table.town.str[-1] < "5") + 2 * table.hours + table.joined.dt.month
    table.loc[table.joined.dt.day_of_week == 2, ["hired", "grade"]] = ["yes", "senior"]
    table.loc[table.town.str[-1].isin(["1", "7"]), ["hired", "grade"]] = ["no", "mid"]
    table.loc[::9, ["years", "team", "joined"]] = None
    return table


ROWS = table_of(300, 1)
ROWS.loc[:20, "town"] = ["Atlantis", "TOWN 1", "n/a"] * 7
ROWS.loc[15:30, "hours"] = [np.nan, np.inf, -1e12, 0] * 4


def run_onnx(path, rows):
    session, feeds = onnxruntime.InferenceSession(path), {}
    for each in session.get_inputs():
        cells = rows[each.name]
        if cells.dtype.kind == "M":
            cells = (cells - pd.Timestamp("1970")) / pd.Timedelta(days=1)
        feeds[each.name] = (
            cells.fillna("").astype(str).to_numpy(object)
            if "string" in each.type
            else cells.to_numpy(float)
        )
    return dict(
        zip([each.name for each in session.get_outputs()], session.run(None, feeds), strict=True)
    )


@pytest.mark.parametrize("target", ["hired", "grade", "pay"])
def test_every_family_and_task_agrees(target, tmp_path):
    options = {"estimator": FairAutoMLRegressor, "metric": "mpr"} if target == "pay" else {}
    table = table_of(700, 0)[[*FEATURES, "joined", "town", "sex", target]]
    search = quick(
        table, target, families=None, mitigations="ScoreCorrection", threshold=0.97, **options
    )
    assert len(search.leaderboard_) == 2 * (len(FAMILIES) + 1)
    for name, model in search.run_.models.items():
        path = search.export(tmp_path / "model.onnx", name)
        onnx.checker.check_model(path)
        found = run_onnx(path, ROWS)
        if target == "pay":
            np.testing.assert_allclose(
                found["prediction"], model.predict(ROWS), atol=1e-4, rtol=0, err_msg=name
            )
        else:
            np.testing.assert_allclose(
                found["probabilities"], model.predict_proba(ROWS), atol=1e-4, err_msg=name
            )
            np.testing.assert_array_equal(found["prediction"], model.predict(ROWS))


@pytest.mark.parametrize("labels", [(1, 0), ("z", "a"), (False, True)])
def test_labels_and_a_set_share_are_inside(cli, here, labels):
    table = table_of(400, 0)[[*FEATURES, "hired"]]
    table.assign(hired=np.where(table.hired == "yes", labels[1], labels[0])).to_csv(
        "a.csv", index=False
    )
    cli(
        "train",
        "a.csv",
        "--families",
        "Linear",
        "--positive",
        labels[1],
        "--select-rate",
        "0.2",
        "--output",
        "run",
    )
    for _ in range(2):  # it replaces its own earlier file
        cli("export", "run", "--output", "model.onnx")
    found = run_onnx("model.onnx", ROWS)
    assert found["prediction"].tolist() == load("run").predict(ROWS).tolist()
    np.testing.assert_allclose(found["probabilities"], load("run").predict_proba(ROWS), atol=1e-4)
