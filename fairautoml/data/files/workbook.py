"""Read a spreadsheet: xlsx, xls, xlsb or ods."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fairautoml.base import limits
from fairautoml.base.names import quote
from fairautoml.data.files.header import HEAD_ROWS, check_is_header, filled, header_position
from fairautoml.data.numbers import file_decimal_mark
from fairautoml.data.table import Notation, Table, column_names


def read_workbook(path: Path) -> Iterator[Table]:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    limits.check_limit(str(path), size, limits.MAX_WORKBOOK_BYTES, "unpacked bytes")
    with CalamineWorkbook.from_path(path) as workbook:
        shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        has_merges = path.suffix.lower() not in (".ods", ".xlsb")  # that calamine can tell of
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=has_merges) for name in shown]
        # Covers and notes come first in many workbooks, but are smaller than the data.
        sheet = max(sheets, key=lambda each: each.height * each.width)
        limits.check_shape(str(path), sheet.height, sheet.width)
        top, left = sheet.start or (0, 0)
        rows = {
            n: row for n, row in enumerate(_sheet_rows(sheet, has_merges), top + 1) if filled(row)
        }
    if not rows:
        return
    lines = list(rows)[header_position(list(rows.values())[:HEAD_ROWS]) :]
    header, *body = [[_sheet_value(cell) for cell in rows[line]] for line in lines]
    check_is_header(header, body[:HEAD_ROWS], str(path))
    frame = pd.DataFrame(body, lines[1:], column_names(header), dtype=object)
    notation = Notation(file_decimal_mark(frame), row_word="sheet row")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        places = _percent_places(path, sheet.name, lines[0])
        notation.percents = [name for n, name in enumerate(frame.columns, left) if n in places]
    notes = [f"Read the largest sheet, {quote(sheet.name)}."] if len(sheets) > 1 else []
    yield Table(frame, str(path), notation, notes)


def _percent_places(path: Path, sheet: str, header_line: int) -> set[int]:
    """The columns that show 2.5 as 250%. calamine, which is far quicker, reads no formats."""
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True)) as workbook:
        rows = workbook[sheet].iter_rows(header_line + 1, header_line + 20)
        return {
            n
            for row in rows
            for n, cell in enumerate(row)
            if (cell.number_format or "").endswith("%")
        }


def _sheet_rows(sheet: CalamineSheet, has_merges: bool) -> list[list[Any]]:
    """A cell that is merged down a column holds its value in every one of those rows."""
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    for (first, column), (last, last_column) in (has_merges and sheet.merged_cell_ranges) or []:
        if column == last_column and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _sheet_value(cell: object) -> object:
    """A sheet holds every number as a float; give whole ones back as they were typed."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
