"""Open a table file of any supported format."""

import csv
import hashlib
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from fairautoml.base import limits, parsers
from fairautoml.base.errors import FairAutoMLError
from fairautoml.data.files.delimited import read_delimited
from fairautoml.data.files.header import filled, without_summary_rows
from fairautoml.data.files.workbook import read_workbook
from fairautoml.data.table import Notation, Table, column_names, without_twin_columns

_DAMAGE = (
    CalamineError,
    EOFError,
    OSError,
    csv.Error,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
)
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_OTHER_FORMATS = {
    "JSON": (".json", ".jsonl", ".ndjson"),
    "an archive": (".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"),
    "a pickle": (".pkl", ".pickle", ".joblib"),
    "an SPSS file": (".sav", ".zsav", ".por"),
    "an R file": (".rds", ".rda", ".rdata"),
    "an Arrow file": (".feather", ".arrow"),
    "a database": (".db", ".sqlite", ".sqlite3", ".duckdb", ".mdb", ".accdb", ".dbf"),
    "an HDF5 file": (".h5", ".hdf5"),
    "an ARFF file": (".arff",),
    "an Avro or ORC file": (".avro", ".orc"),
    "a Numbers file": (".numbers",),
    "a document": (".pdf", ".doc", ".docx", ".html", ".htm", ".xml"),
}


def read_table(path: str | Path, encoding: str | None = None) -> pd.DataFrame:
    """Open a table file as the command line does, ready for the estimators.

    Parameters
    ----------
    path : str or Path
        CSV or TSV (also gzipped), a workbook, Parquet or a folder of it, Stata or SAS.
    encoding : str, default=None
        Of a text file. By default: detected.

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
    table = read_whole(Path(path), encoding)
    frame = table.frame.reset_index(drop=True)
    frame.attrs = table.notation.to_attrs()
    return frame


def read_whole(path: Path, encoding: str | None = None) -> Table:
    chunks = list(read_chunks(path, encoding, whole=True))
    frame = pd.concat([chunk.frame for chunk in chunks])
    # A separator at the end of each line makes a column with no name and no values.
    while frame.columns[-1].startswith("Unnamed: ") and not filled(frame.iloc[:, -1].unique()):
        frame = frame.iloc[:, :-1]
    return replace(chunks[0], frame=frame, sha256=_sha256(path) if path.is_file() else None)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_chunks(path: Path, encoding: str | None = None, whole: bool = False) -> Iterator[Table]:
    if not path.is_file() and not path.is_dir():
        raise FairAutoMLError(f"There is no file {path}. Check the path.")
    encoding, rows = encoding and parsers.encoding("--encoding", encoding), 0
    try:
        for chunk in map(without_twin_columns, _chunks(path, encoding, whole)):
            if len(chunk):
                rows += len(chunk)
                yield chunk
    except UnicodeError as error:
        raise FairAutoMLError(
            f"{path} is not text, or not in one encoding ({error}). Set --encoding."
        ) from error
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0]
        raise FairAutoMLError(f"{path} cannot be read ({cause}). Save it again.") from error
    if not rows:
        raise FairAutoMLError(f"{path} has no rows. It needs a header and rows below it.")


def _chunks(path: Path, encoding: str | None, whole: bool) -> Iterator[Table]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if path.is_dir() or suffix in (".parquet", ".pq"):
        from fairautoml.data.files.parquet import read_parquet  # slow to import

        return read_parquet(path, whole)
    if suffix in (".dta", ".sas7bdat", ".xpt"):
        return _read_statistics_file(path, encoding)
    for name, suffixes in _OTHER_FORMATS.items():
        if suffix in suffixes:
            raise FairAutoMLError(
                f"{path} is {name}, which is not read. Save it as CSV or Parquet."
            )
    typed = read_workbook(path) if suffix in _WORKBOOKS else read_delimited(path, whole, encoding)
    return (without_summary_rows(chunk, number == 0) for number, chunk in enumerate(typed))


def _read_statistics_file(path: Path, encoding: str | None) -> Iterator[Table]:
    limits.check_limit(str(path), path.stat().st_size, limits.MAX_UNPACKED_BYTES, "unpacked bytes")
    try:
        if path.suffix.lower() == ".dta":
            frame = pd.read_stata(path)
        else:
            named = "infer" if path.suffix.lower() == ".sas7bdat" else "cp1252"
            frame = pd.read_sas(path, encoding=encoding or named)
            # pandas reads a transport file's 0 as the least number of its format.
            numbers = frame.select_dtypes(float)
            frame[numbers.columns] = numbers.mask(numbers.abs() < 1e-78, 0)
    except (ValueError, struct.error) as error:
        raise OSError(str(error)) from error
    frame.index += 1
    yield Table(
        frame.set_axis(column_names(frame.columns), axis=1),
        str(path),
        Notation(row_word="data row"),
    )
