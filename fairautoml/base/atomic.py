"""Write a file so that a crash leaves the old one or the new one, never a part of either."""

import ctypes
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from fairautoml.base.errors import FairAutoMLError

_HERE, _SWAP = -100, 2  # AT_FDCWD, and RENAME_EXCHANGE or RENAME_SWAP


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


def unused_path(stem: str, suffix: str = "") -> Path:
    """The first of stem, stem-2, stem-3... that does not exist in the current folder."""
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())
