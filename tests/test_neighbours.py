"""Living beside other packages, threads and forks."""

import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import xgboost
from tables import hiring, quick

from fairautoml import FairAutoMLError
from fairautoml.base import libraries
from fairautoml.model import model as model_module

STORED = Path(__file__).parent / "fixtures" / "format-1"
MODEL = STORED / "hired-XGBoost-ScoreCorrection.zip"
PREDICT = (
    f"import os, pandas, fairautoml; rows = pandas.read_csv({str(STORED / 'rows.csv')!r})\n"
    f"def predict(): fairautoml.load({str(MODEL)!r}).predict(rows)\n"
)


def test_an_older_learner_is_refused_by_the_version_imported(monkeypatch):
    monkeypatch.setattr(xgboost, "__version__", "3.0.5")
    with pytest.raises(FairAutoMLError, match=r"xgboost 3\.0\.5 was imported"):
        libraries.import_learner("xgboost")


def test_a_missing_openmp_library_is_not_called_a_damaged_model(here):
    Path("xgboost.py").write_text("raise OSError('libgomp.so.1: cannot open shared object file')")
    done = subprocess.run(
        [sys.executable, "-c", PREDICT + "predict()"], capture_output=True, text=True
    )
    assert "It needs an OpenMP library" in done.stderr.splitlines()[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="uses fork")
def test_a_process_that_has_predicted_can_fork_and_load():
    program = "predict()\nif os.fork(): os._exit(bool(os.wait()[1]))\n"
    program += "import signal; signal.alarm(60); predict(); os._exit(0)"
    subprocess.run([sys.executable, "-c", PREDICT + program], check=True)


def test_fits_in_threads_leave_the_warnings_as_they_were():
    quick(hiring(200))  # a first import may add filters of its own
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda rows: quick(hiring(rows), mitigations=None), [300, 1500]))
    with warnings.catch_warnings(record=True) as caught:
        warnings.warn("mine", stacklevel=1)
        warnings.warn_explicit("theirs", UserWarning, "x.py", 1, module="sklearn.tree")
    assert len(caught) == 2


def test_scikit_learns_forms_of_jobs_and_seeds_are_taken():
    one, other = (quick(hiring(), n_jobs=-2, random_state=np.random.RandomState(3)) for _ in "ab")
    assert one.leaderboard_.loss[0] == other.leaderboard_.loss[0]


def test_prediction_keeps_to_its_cores(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        model_module, "ThreadPoolExecutor", lambda n: sizes.append(n) or ThreadPoolExecutor(n)
    )
    quick(hiring(), n_jobs=1).predict(hiring(9000))
    assert sizes == [1]
