"""A table with its columns' roles: what to predict, whom to protect, and whose row each is."""

from dataclasses import dataclass, replace

import numpy as np

from fairautoml.base.arrays import Array, cutoff_selecting
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches, quote
from fairautoml.data.column_types import holds_numbers
from fairautoml.data.dates import read_dates
from fairautoml.data.features import days_since_1970
from fairautoml.data.numbers import first_unreadable, read_numbers
from fairautoml.data.sampling import read_weights
from fairautoml.data.table import Column, Table

_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Roles:
    table: Table  # the candidate features; the other columns may be among them
    outcome: Column
    sensitive: list[Column]
    person: Column | None = None
    weight: Column | None = None

    def take(self, rows: Array) -> "Roles":
        return Roles(
            replace(self.table, frame=self.table.frame.iloc[rows]),
            self.outcome.take(rows),
            [each.take(rows) for each in self.sensitive],
            self.person and self.person.take(rows),
            self.weight and self.weight.take(rows),
        )

    def in_table(self, table: Table) -> "Roles":
        """The same roles in another table, which need not name its people."""
        person = (
            self.person.name if self.person and matches(self.person.name, table.names) else None
        )
        return Roles(
            table,
            table.column(self.outcome.name),
            table.columns(each.name for each in self.sensitive),
            table.column(person) if person else None,
            self.weight and table.column(self.weight.name),
        )

    def weighed(self) -> tuple["Roles", list[str]]:
        """Without the rows of weight 0, which stand for nobody."""
        weights = read_weights(self.weight)
        if weights is None or weights.all():
            return self, []
        note = f"Left out {counted(int((weights == 0).sum()), 'row')} of weight 0."
        return self.take(np.flatnonzero(weights)), [note]

    def split_by_time(self, name: str) -> tuple["Roles", "Roles"]:
        """The earlier rows, and the latest fifth. Rows of one moment stay on one side."""
        column = self.table.column(name)
        moments = _moments(column)
        if moments.min() == moments.max():
            raise FairAutoMLError(
                f"{quote(column.name)} has one value only, so no rows are later. Leave out --time."
            )
        is_later = moments > cutoff_selecting(_TEST_SHARE, moments)
        return self.take(np.flatnonzero(~is_later)), self.take(np.flatnonzero(is_later))


def _moments(column: Column) -> Array:
    numbers = read_numbers(column)
    if holds_numbers(numbers, column):
        moments = numbers.values()
    else:
        moments = days_since_1970(read_dates(column, in_utc=True)[0])
    if (is_blank := np.isnan(moments)).any():
        raise FairAutoMLError(
            f"--time needs a date or a number in every row, but {quote(column.name)} has "
            f"{first_unreadable(column, is_blank)} . "
            "Correct that cell, or remove the row."
        )
    return moments
