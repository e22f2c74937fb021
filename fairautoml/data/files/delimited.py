"""Read CSV and TSV files, plain or gzipped, as chunks of text cells."""

import csv
import gzip
import io
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa

from fairautoml.base import limits
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted
from fairautoml.data.files.header import HEAD_ROWS, filled, header_position
from fairautoml.data.numbers import file_decimal_mark
from fairautoml.data.table import Notation, Table, column_names

# In order of preference: bytes that are valid UTF-8 are UTF-8, however odd the text looks.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK_BYTES = 1 << 21
_CHUNK_CELLS = 1 << 19


def read_delimited(path: Path, whole: bool) -> Iterator[Table]:
    """`whole` says that the caller keeps every chunk, so that the limits on size apply."""
    sample, lines = _scan(path, whole)
    decodings = charset_normalizer.from_bytes(sample, threshold=math.inf, cp_isolation=_ENCODINGS)
    decoding = min(decodings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if decoding is None or "\0" in str(decoding):
        raise FairAutoMLError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8."
        )
    with io.TextIOWrapper(_open(path), decoding.encoding, newline="") as text:
        head = [text.readline().removeprefix("\ufeff"), *islice(text, HEAD_ROWS)]
        delimiter = _delimiter(head)
        position, header = _header(head, delimiter, path)
        limits.check_shape(str(path), lines - position - 1 if whole else 0, len(header))
        names = column_names(header, str(path))
        notes = [f"Skipped {counted(position, 'line')} above the header."] if position else []
        reader = csv.reader(
            _unpadded(chain(head, text), delimiter),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=True,
        )
        rows = _rows(reader, position, header, path, notes)
        notation = None
        while chunk := list(islice(rows, max(1, _CHUNK_CELLS // len(names)))):
            frame = _frame(chunk, names)
            notation = notation or Notation(file_decimal_mark(frame), delimiter)
            yield Table(frame, str(path), notation, notes)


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
    dialect = clevercsv.Detector().detect("".join(sample), delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","


def _header(head: list[str], delimiter: str, path: Path) -> tuple[int, list[str]]:
    rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
    position = header_position(rows)
    if not filled(rows[position]):
        raise FairAutoMLError(f"{path} is empty. It needs a header and rows.")
    return position, rows[position]


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Drop spaces after a closing quote, which a strict reader would refuse."""
    padding = re.compile(rf'" +(?=[{delimiter}\r\n]|$)')
    return (padding.sub('"', line) if '" ' in line else line for line in lines)


def _rows(
    reader: Any, position: int, header: list[str], path: Path, notes: list[str]
) -> Iterator[list[str]]:
    """The rows below the header, each as wide as it."""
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
                yield row
    except csv.Error as error:
        raise FairAutoMLError(
            f"{path} cannot be read from line {max(line, position + 1) + 1} ({error}). "
            "Look there for a stray quote, or a quote that is not closed."
        ) from error
    if empty:
        notes.append(f"Skipped {counted(empty, 'row')} with every cell empty.")
    if short:
        notes.append(f"{counted(short, 'row')} ended early; the absent cells count as blank.")


def _frame(rows: list[list[str]], names: list[str]) -> pd.DataFrame:
    cells = pa.array(list(chain.from_iterable(rows)), pa.large_string())
    starts = np.arange(len(rows)) * len(names)
    columns = [cells.take(starts + place) for place in range(len(names))]
    return pa.table(columns, names=names).to_pandas()
