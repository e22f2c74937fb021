"""Open a table file of any supported format."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fairautoml.base import limits
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote
from fairautoml.data.files.delimited import read_delimited
from fairautoml.data.files.header import HEAD_ROWS, filled, header_position
from fairautoml.data.numbers import file_decimal_mark
from fairautoml.data.table import Notation, Table, column_names

_DAMAGE = (
    CalamineError,
    EOFError,
    OSError,
    UnicodeError,
    csv.Error,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
)
_VISIBLE = SheetVisibleEnum.Visible
_PARQUET_CHUNK_CELLS = 1 << 21


def read_table(path: str | Path) -> pd.DataFrame:
    """Open a table file as the command line does, ready for the estimators.

    Parameters
    ----------
    path : str or Path
        CSV or TSV (also gzipped), Parquet or xlsx.

    Returns
    -------
    DataFrame
        Cells stay as the file has them, which for a CSV means text. They are typed when a model
        is fitted.

    Examples
    --------
    >>> from pathlib import Path
    >>> from fairautoml import read_table
    >>> _ = Path("pay.csv").write_text("Pay in 2026\\n\\nteam;pay\\ndesk;1.200,50\\nlab;980,25\\n")
    >>> read_table("pay.csv").to_dict("list")
    {'team': ['desk', 'lab'], 'pay': ['1.200,50', '980,25']}
    """
    table = read_whole(Path(path))
    table.frame.attrs["notation"] = [table.notation.decimal_mark, table.notation.separator]
    return table.frame


def read_whole(path: Path) -> Table:
    chunks = list(read_chunks(path, whole=True))
    frame = pd.concat([chunk.frame for chunk in chunks], ignore_index=True)
    # A separator at the end of each line makes a column with no name and no values.
    while frame.columns[-1].startswith("Unnamed: ") and not filled(frame.iloc[:, -1].unique()):
        frame = frame.iloc[:, :-1]
    return replace(chunks[0], frame=frame)


def read_chunks(path: Path, whole: bool = False) -> Iterator[Table]:
    if not path.is_file():
        raise FairAutoMLError(f"There is no file {path}. Check the path.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".json", ".jsonl", ".zip", ".pkl"):
        raise FairAutoMLError(f"{path} must be CSV, TSV, Parquet or xlsx. Save it as one of them.")
    if suffix in (".xlsx", ".xlsm"):
        chunks = _read_workbook(path)
    elif suffix in (".parquet", ".pq"):
        chunks = _read_parquet(path, whole)
    else:
        chunks = read_delimited(path, whole)
    rows = 0
    try:
        for chunk in chunks:
            rows += len(chunk)
            yield chunk
    except _DAMAGE as error:
        raise FairAutoMLError(f"{path} cannot be read ({error}). Save it again.") from error
    if not rows:
        raise FairAutoMLError(f"{path} has no rows. It needs a header and rows below it.")


def _read_parquet(path: Path, whole: bool) -> Iterator[Table]:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        stored = file.metadata
        names = column_names(file.schema_arrow.names, str(path))
        limits.check_shape(str(path), stored.num_rows if whole else 0, len(names))
        if whole:
            size = sum(stored.row_group(i).total_byte_size for i in range(stored.num_row_groups))
            limits.check_limit(str(path), size, limits.MAX_UNPACKED_BYTES, "unpacked bytes")
        notation = Notation()
        for batch in file.iter_batches(max(1, _PARQUET_CHUNK_CELLS // len(names))):
            # Arrow types keep whole numbers whole beside blanks, and alike in every chunk.
            frame = batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
            frame.columns = names
            # pandas stores an unnamed index last, where it would pass for the target.
            frame = frame.loc[:, ~frame.columns.str.startswith("__index_level_")]
            yield Table(frame, str(path), notation)


def _read_workbook(path: Path) -> Iterator[Table]:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    limits.check_limit(str(path), size, limits.MAX_WORKBOOK_BYTES, "unpacked bytes")
    with CalamineWorkbook.from_path(path) as workbook:
        shown = [each.name for each in workbook.sheets_metadata if each.visible == _VISIBLE]
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=True) for name in shown]
        # Covers and notes come first in many workbooks, but are smaller than the data.
        sheet = max(sheets, key=lambda each: each.height * each.width)
        limits.check_shape(str(path), sheet.height, sheet.width)
        rows = [row for row in _sheet_rows(sheet) if filled(row)]
    if not rows:
        return
    position = header_position(rows[:HEAD_ROWS])
    header, *body = [[_sheet_value(cell) for cell in row] for row in rows[position:]]
    frame = pd.DataFrame(body, columns=column_names(header, str(path)), dtype=object)
    notes = [f"Read the largest sheet, {quote(sheet.name)}."] if len(sheets) > 1 else []
    yield Table(frame, str(path), Notation(file_decimal_mark(frame)), notes)


def _sheet_rows(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell that is merged down a column holds its value in every one of those rows."""
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or []:
        if column == last_column and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _sheet_value(cell: object) -> object:
    """A sheet holds every number as a float; give whole ones back as they were typed."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
