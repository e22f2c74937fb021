"""The layout of a run folder, and how one takes the place of another without loss."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fairautoml.base.atomic import exchange, partial_path, stop_if_interrupted
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import resolve

FORMAT = "fairautoml-run"
FORMAT_VERSION = 2
RECORD = "run.json"
REPORT = "report.html"
LEADERBOARD = "leaderboard.csv"


def model_path(folder: Path, name: str) -> Path:
    return folder / "models" / f"{name}.zip"


def find_model(folder: Path, name: str | None) -> Path:
    record = _read_record(folder)
    if record is None:
        raise FairAutoMLError(f"{folder} is not a finished run: it has no readable {RECORD}.")
    chosen = record["best"] if name is None else resolve(name, _names(record), "model", str(folder))
    return model_path(folder, chosen)


def judged_by_in_format_1(folder: Path) -> dict[str, Any]:
    """Its models do not say how they were judged, but its record does."""
    record = _read_record(folder)
    if record is None or not (groups := record["data"]["groups"]):
        return {}
    names = {attribute: [row["name"] for row in rows] for attribute, rows in groups.items()}
    # A band's name is the only place that holds a cut at the quartiles.
    cuts = {
        a: re.findall(r"(?:^|\S+ to )under (\S+)$", "\n".join(own), re.M)
        for a, own in names.items()
    }
    is_banded = {a: any(name.endswith(" and over") for name in own) for a, own in names.items()}
    return {
        "sensitive_features": list(groups),
        "bands": [f"{a}={cut}" for a, own in cuts.items() if is_banded[a] for cut in own],
        "metric": record["standard"]["metric"]["key"],
        "threshold": record["standard"]["threshold"],
        "min_group": record["standard"]["min_group"],
        "underprivileged": record["options"]["underprivileged"],
    }


def belongs_to_a_run(path: Path) -> bool:
    path = path.resolve()
    return path.exists() and any(path in _own_files(folder) for folder in path.parents[:2])


def check_destination(folder: Path, overwrite: bool) -> None:
    if folder.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise FairAutoMLError(
            "The run needs a folder of its own, not the current one. Name a new one."
        )
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if _read_record(folder) is None:
        raise FairAutoMLError(
            f"{folder} exists and is not an earlier run. Choose another --output."
        )
    if not overwrite:
        raise FairAutoMLError(f"{folder} holds an earlier run. Add --overwrite to replace it.")


def check_writable(folder: Path) -> None:
    """Found out before the search, which would otherwise be wasted."""
    try:
        probe = partial_path(folder.resolve())
        probe.mkdir()
        probe.rmdir()
    except OSError as error:
        raise FairAutoMLError(
            f"{folder} cannot be written ({error.strerror}). Choose another --output."
        ) from error


@contextmanager
def building(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to fill, which becomes `folder` only when it is whole."""
    folder = folder.resolve()
    partial = partial_path(folder)
    try:
        (partial / "models").mkdir(parents=True)
        if folder.is_dir():
            shutil.copymode(folder, partial)
        yield partial
        stop_if_interrupted()
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise
    try:
        _put_in_place(partial, folder, overwrite)
    except (OSError, FairAutoMLError) as error:
        cause = error.with_flags if isinstance(error, FairAutoMLError) else f"{error}."
        raise FairAutoMLError(
            f"{cause} The finished run is kept in {_kept(partial, folder)}."
        ) from error
    shutil.rmtree(partial, ignore_errors=True)  # now the earlier run, if there was one


def _put_in_place(partial: Path, folder: Path, overwrite: bool) -> None:
    check_destination(folder, overwrite)  # another run may have finished there meanwhile
    if folder.exists():
        _copy_users_files(folder, partial)
        exchange(partial, folder)
    else:
        partial.rename(folder)


def _kept(partial: Path, folder: Path) -> Path:
    """Beside `folder` under a plain name, or where it is if that fails too."""
    try:
        return partial.rename(folder.with_name(f"{folder.name}-{partial.suffixes[-2][1:]}"))
    except OSError:
        return partial


def _copy_users_files(folder: Path, partial: Path) -> None:
    """Keep whatever the user put in the earlier run's folder."""
    ours = _own_files(folder)

    def ignored(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(parent, name) in ours]

    shutil.copytree(folder, partial, symlinks=True, ignore=ignored, dirs_exist_ok=True)


def _own_files(folder: Path) -> set[Path]:
    if (record := _read_record(folder)) is None:
        return set()
    models = {model_path(folder, name) for name in _names(record)}
    return models | {folder / name for name in (RECORD, REPORT, LEADERBOARD)}


def _names(record: dict[str, Any]) -> list[str]:
    return [model["name"] for model in record["models"]]


def _read_record(folder: Path) -> dict[str, Any] | None:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        version = record["format_version"] if record["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if version is not None and version > FORMAT_VERSION:
        raise FairAutoMLError(f"{folder} is from a newer release. Upgrade fairautoml.")
    return None if version is None else record
