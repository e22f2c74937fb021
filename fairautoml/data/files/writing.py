"""Write a table, chunk by chunk, in the format that its file name implies."""

import datetime
import gzip
import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fairautoml.base.atomic import replacing
from fairautoml.base.errors import FairAutoMLError
from fairautoml.data.table import TEXT

_SHEET_ROWS = 1_048_576
_SHEET_CELL_CHARACTERS = 32_767
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
# A spreadsheet runs a cell that starts like this, unless it is only a number or a sign.
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"(?i)^\s*([=+\-@]+|[+-]\s*\p{Sc}?\s*([\d.,' ]+(e[+-]?\d+)?|inf)\s*[%\p{Sc}]?)\s*$"


def check_format(path: Path) -> None:
    if not path.name.lower().endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")):
        raise FairAutoMLError(
            f"The output must end in .csv, .tsv, .csv.gz, .tsv.gz, .parquet or .xlsx, got {path}."
        )


def write_table(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    check_format(path)
    name = path.name.lower()
    with replacing(path) as partial:
        if name.endswith(".parquet"):
            _write_parquet(partial, chunks)
        elif name.endswith(".xlsx"):
            _write_workbook(partial, chunks)
        else:
            delimiter = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
            with partial.open("wb") as file:
                lines = _delimited(chunks, delimiter)
                if not name.endswith(".gz"):
                    file.writelines(lines)
                    return
                with gzip.GzipFile(path.name, "wb", 4, file) as packed:
                    packed.writelines(lines)


def _delimited(chunks: Iterable[pd.DataFrame], delimiter: str) -> Iterator[bytes]:
    """Joined by Arrow, several times as fast as pandas, with quotes only where needed."""
    for number, chunk in enumerate(chunks):
        if number == 0:
            names = _csv_cells(pd.Series(chunk.columns), delimiter).to_pylist()
            yield (delimiter.join(names) + "\n").encode()
        columns = [_csv_cells(cells, delimiter) for _, cells in chunk.items()]
        lines = pc.binary_join_element_wise(*columns, delimiter).to_pylist()
        yield "\n".join([*lines, ""]).encode()


def _csv_cells(cells: pd.Series, delimiter: str) -> pa.Array:
    # Arrow would write the label 1.0 as 1, so whole floats take the slower way.
    if cells.dtype.kind in "iu" or (cells.dtype.kind == "f" and cells.round().ne(cells).any()):
        return pc.fill_null(pc.cast(pa.array(cells), pa.string()), "")
    texts = pc.fill_null(pc.cast(pa.array(_as_strings(cells)), pa.string()), "")
    if not pc.any(pc.match_substring_regex(texts, rf'{_FORMULA}|["\r\n{delimiter}]')).as_py():
        return texts
    would_run = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS)
    )
    texts = pc.if_else(would_run, pc.binary_join_element_wise("'", texts, ""), texts)
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, rf'["\r\n{delimiter}]'), in_quotes, texts)


def _as_strings(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype):
        return cells
    return cells.astype(object).map(str, na_action="ignore").astype(TEXT)


def _write_parquet(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    tables = (
        pa.table([_parquet_cells(cells) for _, cells in chunk.items()], names=list(chunk.columns))
        for chunk in chunks
    )
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _parquet_cells(cells: pd.Series) -> pa.Array:
    try:
        return pa.array(cells.mask(cells == "") if cells.dtype == object else cells)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a sheet's column may mix types
        return pa.array(_as_strings(cells))


def _write_workbook(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    import xlsxwriter  # slow to import

    settings = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "remove_timezone": True,
        "use_zip64": True,
    }
    packed = io.BytesIO()  # so that a full disk is met by a plain write
    try:
        with xlsxwriter.Workbook(packed, settings) as workbook:
            _fill_sheet(workbook, chunks)
    except (
        xlsxwriter.exceptions.FileCreateError
    ) as error:  # it holds the error from its temporary files
        raise error.args[0] from error
    path.write_bytes(packed.getbuffer())


def _fill_sheet(workbook: Any, chunks: Iterable[pd.DataFrame]) -> None:
    sheet, row = workbook.add_worksheet(), 0
    formats = {kind: workbook.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
    for chunk in chunks:
        if row + len(chunk) >= _SHEET_ROWS:
            raise FairAutoMLError(f"A sheet holds {_SHEET_ROWS:,} rows. Write CSV or Parquet.")
        rows = chunk.astype(object).where(chunk.notna(), "").to_numpy().tolist()
        for cells in rows if row else [list(chunk.columns), *rows]:
            for place, cell in enumerate(map(_sheet_cell, cells) if row else cells):
                if isinstance(cell, str):
                    # Not `write`, which takes {=...} for a formula whatever the settings.
                    if cell:
                        sheet.write_string(row, place, cell)
                else:
                    shown = next((f for kind, f in formats.items() if isinstance(cell, kind)), None)
                    sheet.write(row, place, cell, shown)
            row += 1


def _sheet_cell(cell: object) -> object:
    if isinstance(cell, (bool, *_TIME_FORMATS)):
        return cell
    if isinstance(cell, float) and math.isfinite(cell):
        return cell
    text = str(cell)
    if len(text) > _SHEET_CELL_CHARACTERS:
        raise FairAutoMLError("A cell is too long for a sheet. Write CSV or Parquet.")
    try:
        # A number only where nothing is lost: 007 and 16-digit ids stay text.
        number = float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) and text in (f"{number:.15g}", repr(number)) else text
