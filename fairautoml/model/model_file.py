"""The model file: one zip with a JSON manifest, the learners, and their checksums. No pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fairautoml import __version__
from fairautoml.base import limits
from fairautoml.base.atomic import replacing
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.options import parse_options
from fairautoml.data.features import Encoder
from fairautoml.data.target import Target
from fairautoml.model import run_folder
from fairautoml.model.model import Model
from fairautoml.model.predictors.base import Store

FORMAT_VERSION = 2
_FORMAT = "fairautoml-model"
_MANIFEST = "manifest.json"
_CHECKSUMS = "checksums.json"
_MAX_JSON_BYTES = 32 << 20
_LIBRARIES = (
    *("numpy", "pandas", "scipy", "scikit-learn", "xgboost", "xgboost-cpu", "lightgbm"),
    *("treelite", "fairlearn", "shap"),
)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(AttributeError, KeyError, TypeError, ValueError),
)


@cache
def library_versions() -> dict[str, str]:
    found = (each for name in _LIBRARIES for each in metadata.distributions(name=name))
    return {"fairautoml": __version__} | {each.name: each.version for each in found}


def save(model: Model, path: Path) -> None:
    store = Store()
    manifest = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "name": model.name,
        "fair": model.fair,
        "verdict": model.verdict,
        "judged_by": model.judged_by,
        "target": asdict(model.target),
        "cutoff": model.cutoff,
        "inputs": model.inputs,
        "features": model.encoder.to_json(),
        "scorer": model.predictor.save(store),
        "versions": library_versions(),
    }
    members = {_MANIFEST: json.dumps(manifest).encode(), **store.members}
    members[_CHECKSUMS] = json.dumps(_checksums(members), indent=1).encode()
    _check_size(f"The model {model.name}", [(name, len(each)) for name, each in members.items()])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def export(model: Model, path: Path) -> None:
    """As ONNX if the name ends in .onnx, and otherwise as a model file."""
    if path.is_file() and path.stat().st_size and not _is_ours(path):
        raise FairAutoMLError(f"{path} exists and is not a model file. Choose another name.")
    write = _onnx_writer() if path.suffix.lower() == ".onnx" else save
    with replacing(path) as partial:
        write(model, partial)


def _onnx_writer() -> Callable[[Model, Path], None]:
    if find_spec("onnx") is None:
        raise FairAutoMLError('An .onnx file needs the extra: pip install ".[onnx]"')
    from fairautoml.model.to_onnx.export import save_onnx

    return save_onnx


def load(path: str | Path, model: str | None = None, n_jobs: int | None = None) -> Model:
    """Open a stored model.

    Parameters
    ----------
    path : str or Path
        A model file, or a run folder.
    model : str, default=None
        A name on that run's leaderboard. By default: the best model.
    n_jobs : int, default=None
        Cores for predicting a large batch. By default: all.

    Returns
    -------
    Model
        It has `predict`, `predict_proba`, `explain` and `classes_`, and also `name`, `features`
        (the columns that it needs), `cutoff`, `fair` and `verdict` (a list of sentences).

    Examples
    --------
    >>> from fairautoml import FairAutoMLClassifier, load
    >>> X = {"years": [n % 20 for n in range(200)]}
    >>> search = FairAutoMLClassifier(families="Linear").fit(X, [n > 9 for n in X["years"]])
    >>> model = load(search.export("model.zip"))
    >>> model.features, model.predict({"years": 15}).tolist()
    (['years'], [True])
    """
    path = given = Path(path)
    if path.is_dir():
        path = run_folder.find_model(path, model)
    elif not path.exists():
        raise FairAutoMLError(f"There is no run folder or model file {path}. Check the path.")
    try:
        loaded = _read(path)
    except FairAutoMLError:
        raise
    except _DAMAGE as error:
        raise FairAutoMLError(
            f"{path} is damaged, or is not a fairautoml model file. "
            "Give the run folder or model file first, or export the model again."
        ) from error
    if model is not None and model.strip().casefold() != loaded.name.casefold():
        raise FairAutoMLError(
            f"{path} holds {loaded.name} alone. For another, give the run folder."
        )
    if given.is_dir() and not loaded.judged_by:
        loaded = replace(loaded, judged_by=run_folder.judged_by_in_format_1(given))
    return replace(loaded, jobs=parse_options(jobs=n_jobs).jobs)


def _read(path: Path) -> Model:
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        _check_size(str(path), [(entry.filename, entry.file_size) for entry in entries])
        members = {entry.filename: _read_member(archive, entry) for entry in entries}
    manifest = json.loads(members[_MANIFEST])
    if manifest["format"] != _FORMAT:
        raise ValueError("another program's manifest")
    if manifest["format_version"] > FORMAT_VERSION:
        raise FairAutoMLError(
            f"{path} has model format {manifest['format_version']}, which is newer than this "
            f"release reads ({FORMAT_VERSION}). Upgrade fairautoml."
        )
    if json.loads(members.pop(_CHECKSUMS)) != _checksums(members):
        raise FairAutoMLError(f"{path} was altered after it was saved. Export the model again.")
    if manifest["format_version"] == 1:
        manifest["features"] = [each | _settings_of_format_1(each) for each in manifest["features"]]
    return Model(
        name=manifest["name"],
        target=Target(**manifest["target"]),
        inputs=manifest["inputs"],
        encoder=Encoder.from_json(manifest["features"]),
        predictor=Store(members).restore(manifest["scorer"]),
        cutoff=manifest["cutoff"],
        fair=manifest["fair"],
        verdict=manifest["verdict"],
        judged_by=manifest.get("judged_by", {}),
    )


def _settings_of_format_1(feature: dict[str, Any]) -> dict[str, Any]:
    """What a feature of format 1 meant, in the settings that format 2 added."""
    if feature["kind"] == "number":
        return {"unit": "", "is_flag": feature["centre"] in (0, 1) and feature["spread"] == 0.5}
    return {"in_utc": True} if feature["kind"] == "date" else {}


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Deflate, read up to the declared size, is bounded even if that size is a lie.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unexpected compression")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _check_size(source: str, sizes: list[tuple[str, int]]) -> None:
    total = sum(size for _, size in sizes)
    json_bytes = sum(size for name, size in sizes if name in (_MANIFEST, _CHECKSUMS))
    limits.check_limit(source, total, limits.MAX_MODEL_BYTES, "unpacked bytes")
    limits.check_limit(source, json_bytes, _MAX_JSON_BYTES, "bytes of manifest")


def _checksums(members: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}


def _is_ours(path: Path) -> bool:
    """Whole or cut short: the first bytes name a zip's first member, or an ONNX file's maker."""
    with path.open("rb") as file:
        start = file.read(30 + len(_MANIFEST))
    is_zip = start.startswith(b"PK") and start.endswith(_MANIFEST.encode())
    return is_zip or start[2:].startswith(b"\x12\x0afairautoml")
