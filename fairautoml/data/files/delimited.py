"""Read CSV and TSV files, plain or gzipped, as chunks of text cells."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fairautoml.base import limits
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted
from fairautoml.data.files.header import HEAD_ROWS, check_is_header, filled, header_position
from fairautoml.data.numbers import file_decimal_mark
from fairautoml.data.table import TEXT, Notation, Table, column_names

# Those that spreadsheets save. Allowed any, the detector misreads short files.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "cp932"]
_ODDS = {"cp1252": 2}  # a few accents fit several, and this is by far the commonest
_BLOCK_BYTES = 1 << 21
_CHUNK_CELLS = 1 << 19
_FEWEST_CHUNK_ROWS = 2500  # each chunk has a cost for each column too


def read_delimited(path: Path, whole: bool, encoding: str | None) -> Iterator[Table]:
    """`whole` says that the caller keeps every chunk, so that the limits on size apply."""
    sample, lines = _scan(path, whole)
    notes = []
    if encoding is None and not (encoding := _encoding(sample)).startswith("utf-8"):
        notes.append(f"Read {path.name} as {encoding}. If its letters look wrong, set --encoding.")
    with io.TextIOWrapper(_open(path), encoding, newline="") as text:
        head = [text.readline().removeprefix("\ufeff"), *islice(text, HEAD_ROWS)]
        if any("\0" in line for line in head):
            raise FairAutoMLError(f"{path} is not text. Save it as CSV, or set --encoding.")
        delimiter = _delimiter(head)
        position, header = _header(head, delimiter, path)
        limits.check_shape(str(path), lines - position - 1 if whole else 0, len(header))
        names = column_names(header)
        notes += [f"Skipped {counted(position, 'line')} above the header."] if position else []
        reader = csv.reader(
            _unpadded(chain(head, text), delimiter),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=True,
        )
        rows = _rows(reader, position, header, path, notes)
        notation = None
        while chunk := list(islice(rows, max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // len(names)))):
            frame = _frame(chunk, names)
            notation = notation or Notation(file_decimal_mark(frame), delimiter, row_word="line")
            yield Table(frame, str(path), notation, notes)


def _encoding(sample: bytes) -> str:
    # Only the cells with other letters than ASCII tell, and the rest would drown them out.
    if sample.isascii():
        return "utf-8"
    import chardet

    cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", sample))
    telling = b" ".join(cell for cell in cells if not cell.isascii())
    guesses = chardet.detect_all(telling, True, include_encodings=_ENCODINGS, compat_names=False)
    best = max(guesses, key=lambda each: each["confidence"] * _ODDS.get(each["encoding"] or "", 1))
    return best["encoding"] or "cp1252"


def _open(path: Path) -> IO[bytes]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rb")


def _scan(path: Path, whole: bool) -> tuple[bytes, int]:
    """The part of the file that tells its encoding, and the count of its lines."""
    sample, lines, size = b"", 0, 0
    with _open(path) as file:
        while block := file.read(_BLOCK_BYTES):
            breaks = max(block.count(b"\n"), block.count(b"\r"))
            if not breaks and len(block) == _BLOCK_BYTES:
                raise FairAutoMLError(
                    f"{path} has a line over the limit of {_BLOCK_BYTES:,} bytes. Is it a table?"
                )
            # End on a whole line, so that no character is cut in two.
            block += file.readline(_BLOCK_BYTES)
            block += file.read(len(block) % 2 if b"\0" in block else 0)  # UTF-16 has wide breaks
            if not sample or (sample.isascii() and not block.isascii()):
                sample = block
            lines, size = lines + breaks, size + len(block)
            if whole:
                limits.check_limit(str(path), size, limits.MAX_UNPACKED_BYTES, "unpacked bytes")
                limits.check_limit(str(path), lines - HEAD_ROWS, limits.MAX_ROWS, "rows")
    return sample, lines


def _delimiter(head: list[str]) -> str:
    # The later lines, because a title above the header has no separators to go by.
    lines = [line for line in head if line.strip()]
    sample = lines[-max(2, min(30, 20_000 // len(lines[-1]))) :] if lines else []
    present = [mark for mark in ",;\t|" if any(mark in line for line in sample)]
    if len(present) == 1 and all(present[0] in line for line in sample):
        return present[0]
    import clevercsv  # slow to import

    dialect = clevercsv.Detector().detect("".join(sample), delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","


def _header(head: list[str], delimiter: str, path: Path) -> tuple[int, list[str]]:
    rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
    position = header_position(rows)
    if not filled(rows[position]):
        raise FairAutoMLError(f"{path} is empty. It needs a header and rows.")
    check_is_header(rows[position], rows[position + 1 :], str(path))
    return position, rows[position]


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Drop spaces after a closing quote, which a strict reader would refuse."""
    padded = re.compile(rf'(?<![^{delimiter}])( *"(?:[^"]|"")*+")( *)(?=[{delimiter}\r\n]|$)')
    return (padded.sub(r"\1", line) if '" ' in line else line for line in lines)


def _rows(
    reader: Any, position: int, header: list[str], path: Path, notes: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, each as wide as it, with their lines."""
    width, line, short, empty = len(header), 0, 0, 0
    try:
        for row in islice(reader, position + 1, None):
            line = reader.line_num
            if not (row and row[0].strip()) and not filled(row):
                empty += len(row) > 1
                continue
            if len(row) != width:
                if filled(row[width:]):
                    raise FairAutoMLError(
                        f"{path}, line {line}, has {len(row)} cells, but the header has {width}. "
                        "Put quotes around any value that holds the separator."
                    )
                short += len(row) < width
                row = (row + [""] * width)[:width]
            if row != header:  # files joined end to end repeat it
                yield line, row
    except csv.Error as error:
        raise FairAutoMLError(
            f"{path} cannot be read from line {max(line, position + 1) + 1} ({error}). "
            "Look there for a stray quote, or a quote that is not closed."
        ) from error
    if empty:
        notes.append(f"Skipped {counted(empty, 'row')} with every cell empty.")
    if short:
        notes.append(f"{counted(short, 'row')} ended early; the absent cells count as blank.")


def _frame(chunk: list[tuple[int, list[str]]], names: list[str]) -> pd.DataFrame:
    lines, rows = zip(*chunk, strict=True)
    cells = pa.array(list(chain.from_iterable(rows)), pa.large_string())
    starts = np.arange(len(rows)) * len(names)
    columns = [cells.take(starts + place) for place in range(len(names))]
    frame = pd.DataFrame({n: pd.array(each, dtype=TEXT) for n, each in enumerate(columns)})
    return frame.set_axis(names, axis=1).set_axis(np.array(lines))
