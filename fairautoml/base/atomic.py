"""Write a file so that a crash leaves the old one or the new one, never a part of either."""

import ctypes
import os
import secrets
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from fairautoml.base.errors import FairAutoMLError

_HERE, _SWAP = -100, 2  # AT_FDCWD, and RENAME_EXCHANGE or RENAME_SWAP


# Python drops a KeyboardInterrupt that lands in a destructor, so the command line notes it here.
interrupted = threading.Event()


def stop_if_interrupted() -> None:
    if interrupted.is_set():
        raise KeyboardInterrupt


def partial_path(path: Path) -> Path:
    """A hidden sibling to build in: a rename is atomic only within one file system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` once it is whole."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise FairAutoMLError(f"{path} is not a regular file. Give the output a file name.")
    partial = partial_path(path)
    try:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)  # a private file stays private
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        stop_if_interrupted()
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def exchange(new: Path, old: Path) -> None:
    """Swap two folders: in one step where the system can, so that `old` never stops existing."""
    paths = os.fsencode(new), os.fsencode(old)
    system = ctypes.CDLL(None) if sys.platform in ("linux", "darwin") else None
    if (swap := getattr(system, "renameat2", None)) and swap(
        _HERE, paths[0], _HERE, paths[1], _SWAP
    ) == 0:
        return
    if (swap := getattr(system, "renamex_np", None)) and swap(*paths, _SWAP) == 0:
        return
    aside = new.with_suffix(".earlier")
    old.rename(aside)
    try:
        new.rename(old)
    finally:
        aside.rename(new if old.exists() else old)


def claim(stem: Path, suffix: str = "") -> Path:
    """Make the first of stem, stem-2, stem-3... that does not exist: a folder, if it has no suffix.

    Making it is one step, so two commands at once never get the same name.
    """
    for number in count(1):
        path = stem.with_name(f"{stem.name}{f'-{number}' if number > 1 else ''}{suffix}")
        with suppress(FileExistsError):
            (path.touch if suffix else path.mkdir)(exist_ok=False)
            break
    return path


@contextmanager
def output_path(named: Path | None, stem: str, suffix: str = "") -> Iterator[Path]:
    """The path that the user named, or else a new one, which is given up if it stays empty."""
    path = named or claim(Path(stem), suffix)
    try:
        yield path
    finally:
        with suppress(OSError):
            if not named and not suffix:
                path.rmdir()
            elif not named and not path.stat().st_size:
                path.unlink()
