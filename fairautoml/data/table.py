"""A table as it arrived: named columns whose cells are not yet interpreted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote, resolve

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)  # what pandas 3 calls "str"


@dataclass
class Notation:
    """How one file writes its values. Its chunks share this, so that they agree."""

    decimal_mark: str | None = None  # None: no cell shows which it is
    separator: str = ","
    percents: list[str] = field(default_factory=list)  # columns that a sheet shows with a % sign
    ids: list[str] = field(default_factory=list)  # columns that were a DataFrame's index
    day_first: dict[str, bool] = field(default_factory=dict)  # by column, once known
    row_word: str = "row"  # what the index of the frame counts

    def to_attrs(self) -> dict[str, Any]:
        """What a DataFrame carries from `read_table` to the estimators."""
        return {"notation": [self.decimal_mark, self.separator, self.percents, self.ids]}

    @classmethod
    def from_attrs(cls, attrs: dict[Any, Any]) -> "Notation":
        return cls(*attrs.get("notation", ()))


@dataclass(frozen=True)
class Column:
    name: str
    cells: pd.Series
    notation: Notation
    has_index: bool = False  # one that the user gave it

    def take(self, rows: Array) -> "Column":
        return replace(self, cells=self.cells.iloc[rows])

    def place_of(self, is_found: Array) -> str:
        """Where the first such cell is, as the user would look for it."""
        return f"{self.notation.row_word} {self.cells.index[int(is_found.argmax())]}"


@dataclass
class Table:
    frame: pd.DataFrame
    source: str
    notation: Notation = field(default_factory=Notation)
    notes: list[str] = field(default_factory=list)
    sha256: str | None = None  # of the file, if it came from one
    has_index: bool = False  # one that the user gave it

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    def find(self, name: str) -> str:
        if name in self.frame.columns:
            return name
        return resolve(name, self.names, "column", self.source)

    def column(self, name: str) -> Column:
        name = self.find(name)
        return Column(name, self.frame[name], self.notation)

    def matched(self, column: Column) -> Column:
        """A column from outside the table, once it is known to fit its rows."""
        check_matches(
            replace(column, has_index=column.has_index and self.has_index), self.frame.index
        )
        return column

    def columns(self, names: Iterable[str]) -> list[Column]:
        return [self.column(name) for name in dict.fromkeys(map(self.find, names))]


def column_names(header: Iterable[object]) -> list[str]:
    return [str(cell).strip() or f"Unnamed: {place}" for place, cell in enumerate(header)]


def without_twin_columns(table: Table) -> Table:
    """Keep one of the columns that have one name and the same cells."""
    frame = table.frame
    if frame.columns.is_unique:
        return table
    is_repeat = frame.columns.duplicated()
    for name in frame.columns[is_repeat].unique():
        first, *others = (cells for _, cells in frame[name].items())
        if not all(first.equals(each) for each in others):
            raise FairAutoMLError(
                f"{table.source} repeats the column name {quote(name)}, with other cells. "
                "Give each its own name."
            )
        if (note := f"The column {quote(name)} is there twice; kept one.") not in table.notes:
            table.notes.append(note)
    return replace(table, frame=frame.loc[:, ~is_repeat])


def as_table(data: Any, source: str, names: Sequence[str] = ()) -> Table:
    """A table over Python data, which is never changed. `names` are for data without its own."""
    if isinstance(data, Table):
        return data
    has_index = isinstance(data, pd.DataFrame)
    if not has_index:
        data = _as_frame(data, source)
    if names and isinstance(data.columns, pd.RangeIndex):
        if data.shape[1] != len(names):
            raise FairAutoMLError(
                f"X has {data.shape[1]} features, but fairautoml is expecting "
                f"{len(names)} features as input."
            )
        data = data.set_axis(list(names), axis=1)
    given = data.columns.tolist()
    tidy = column_names(given)
    frame = data if tidy == given else data.set_axis(tidy, axis=1)
    table = Table(frame, source, Notation.from_attrs(data.attrs), has_index=has_index)
    return without_twin_columns(table)


def _as_frame(data: Any, source: str) -> pd.DataFrame:
    if hasattr(data, "toarray"):
        raise FairAutoMLError(f"{source} must be dense, got a sparse matrix. Call toarray() on it.")
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    if isinstance(data, dict):
        is_one_row = not any(np.ndim(value) for value in data.values())
        return pd.DataFrame([data] if is_one_row else data)
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return pd.DataFrame(data)
    values = np.asarray(data, dtype=object if isinstance(data, list) else None)
    if values.ndim != 2:
        raise FairAutoMLError(
            f"{source} must have rows and columns, got {values.ndim} dimensions. "
            "Reshape your data, or pass a DataFrame."
        )
    return pd.DataFrame(values).infer_objects()


def as_column(values: Any, default_name: str) -> Column:
    """One column of Python data, matched to other columns by position."""
    has_index = isinstance(values, pd.Series)
    if not has_index:
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim != 1:
            raise FairAutoMLError(f"{default_name} should be a 1d array, got shape {array.shape}.")
        values = pd.Series(array).infer_objects()
    name = default_name if values.name is None else str(values.name)
    return Column(name, values, Notation.from_attrs(values.attrs), has_index)


def check_matches(column: Column, index: pd.Index) -> None:
    """Columns are matched by position, so one with the same labels in another order is a trap."""
    own = column.cells.index
    if len(own) != len(index):
        raise FairAutoMLError(
            f"{column.name} must have one value for each of the {len(index):,} rows, "
            f"got {len(own):,}."
        )
    if (
        column.has_index
        and not own.equals(index)
        and own.isin(index).all()
        and index.isin(own).all()
    ):
        raise FairAutoMLError(
            f"{quote(column.name)} has the table's index labels in another order. To match by "
            "label, pass it as .loc[X.index]; to match by position, pass it as .to_numpy()."
        )


def given_column(given: Any, table: Table, keyword: str) -> Column | None:
    """The column meant by a keyword that takes a name, or the values themselves."""
    if given is None or isinstance(given, str):
        return None if given is None else table.column(given)
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    return table.matched(as_column(given, keyword))


def sensitive_columns(given: Any, table: Table) -> list[Column]:
    """The attributes meant by `sensitive_features`: names of columns, or the values themselves."""
    if given is None:
        return []
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        is_one_for_each_row = len(given) == len(table) or len(set(given)) < len(given)
        if not is_one_for_each_row:
            return table.columns(given)
    if isinstance(given, pd.DataFrame | dict):
        attributes = as_table(given, "sensitive_features")
        columns = attributes.columns(attributes.names)
    elif np.ndim(given) == 2:
        names = [f"sensitive_feature_{place}" for place in range(np.shape(given)[1])]
        columns = as_table(given, "sensitive_features", names).columns(names)
    else:
        columns = [as_column(given, "sensitive_features")]
    has_index = isinstance(given, pd.DataFrame | pd.Series)
    return [table.matched(replace(column, has_index=has_index)) for column in columns]
