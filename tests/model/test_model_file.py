import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import hiring, quick

from fairautoml import FairAutoMLError, load, read_table
from fairautoml.mitigation.registry import MITIGATIONS
from fairautoml.model.model_file import FORMAT_VERSION
from fairautoml.training.families.registry import FAMILIES

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPECTED = {
    f"{file.parent.name}/{name}": predicted
    for file in sorted(FIXTURES.glob("format-*/expected.json"))
    for name, predicted in json.loads(file.read_text()).items()
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return quick(hiring(), families="LightGBM").export(
        tmp_path_factory.mktemp("saved") / "model.zip"
    )


def rewritten(source, path, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


@pytest.mark.parametrize("path", EXPECTED)
def test_stored_models_and_runs_still_predict_as_they_did(path):
    model, rows = load(FIXTURES / path), pd.read_csv((FIXTURES / path).with_name("rows.csv"))
    predicted = model.predict_proba(rows) if model.target.labels else model.predict(rows)
    np.testing.assert_allclose(predicted, EXPECTED[path], rtol=1e-5)
    assert np.isfinite(model.explain(rows).to_numpy()).all()


def test_a_model_of_format_1_reads_every_kind_of_column_as_it_did():
    """Times with a zone were moved to UTC then, and times of day were categories."""
    folder = FIXTURES / "format-1-columns"
    rows = read_table(folder / "rows.csv")
    predicted = load(folder / "model.zip").predict_proba(rows)[:, 1]
    np.testing.assert_allclose(predicted, rows.expected.astype(float), rtol=1e-6)


def test_the_stored_models_cover_every_task_family_and_mitigation():
    models = [load(FIXTURES / path) for path in EXPECTED if f"format-{FORMAT_VERSION}/" in path]
    assert {model.target.task for model in models} == {"binary", "multiclass", "regression"}
    assert {model.name.partition("_")[0] for model in models} == {*FAMILIES, "Blend"}
    assert {model.name.partition("__")[2] for model in models} >= set(MITIGATIONS)


def test_the_file_holds_json_and_the_learners_own_formats(saved):
    with zipfile.ZipFile(saved) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".txt"}
        manifest = json.loads(archive.read("manifest.json"))
    assert (manifest["format_version"], manifest["cutoff"]) == (2, 0.5)
    assert manifest["target"]["labels"] == ["no", "yes"]


def test_a_file_cut_short_or_with_a_flipped_byte_is_refused(saved, tmp_path):
    whole, path = saved.read_bytes(), tmp_path / "damaged.zip"
    cut = [whole[:size] for size in (0, 10, len(whole) // 2, len(whole) - 5)]
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in (100, len(whole) // 2)
    ]
    for content in cut + flipped:
        path.write_bytes(content)
        with pytest.raises(FairAutoMLError, match="damaged"):
            load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"cutoff": 0.5', b'"cutoff": 0.4', "altered"),
        (b"leaf_value=", b"leaf_value=1", "altered"),
        (b'"format_version": 2', b'"format_version": 3', "newer.*Upgrade"),
    ],
)
def test_an_altered_or_newer_file_is_refused(saved, tmp_path, old, new, message):
    with pytest.raises(FairAutoMLError, match=message):
        load(rewritten(saved, tmp_path / "m.zip", lambda name, content: content.replace(old, new)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize(
    ("is_size_honest", "message"), [(True, "over the limit"), (False, "damaged")]
)
def test_an_oversized_file_is_refused_under_a_memory_cap(tmp_path, is_size_honest, message):
    path = tmp_path / "bomb.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("manifest.json", "w") as member:
            for _ in range(400):
                member.write(b" " * 2**20)
        if not is_size_honest:
            archive.filelist[0].file_size = 1000
    program = (
        "import resource, sys; from fairautoml import load;"
        "pages = int(open('/proc/self/statm').read().split()[0]);"
        "cap = pages * resource.getpagesize() + 100 * 2**20;"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap));"
        "load(sys.argv[1])"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert message in done.stderr.splitlines()[-1]
