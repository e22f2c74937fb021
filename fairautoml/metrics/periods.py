"""The fairness figure for each month, year or value of a column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.names import quote
from fairautoml.base.standard import Standard
from fairautoml.data.cells import key, read_levels
from fairautoml.data.column_types import holds_numbers
from fairautoml.data.dates import holds_dates, read_dates
from fairautoml.data.groups import UNKNOWN, Attribute
from fairautoml.data.numbers import read_numbers
from fairautoml.data.table import Column
from fairautoml.metrics.fairness import Fairness, measure
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.tally import Tally

_MAX_MONTHS = 36
_MAX_PERIODS = 120


@dataclass(frozen=True)
class Period:
    name: str
    rows: int
    fairness: list[Fairness]  # by attribute


def by_period(
    column: Column, outcomes: Outcomes, attributes: list[Attribute], standard: Standard
) -> list[Period]:
    codes, names = _periods(column)
    if len(names) > _MAX_PERIODS:
        raise FairAutoMLError(
            f"--by takes {_MAX_PERIODS} values, and {quote(column.name)} has {len(names):,}. "
            "Name a date, or a column with fewer."
        )
    codes, periods = np.where(codes < 0, len(names), codes), []
    people, _ = outcomes.sampling.headcounts(codes, len(names) + 1)
    for code in np.flatnonzero(people >= MIN_SHOWN):
        rows = np.flatnonzero(codes == code)
        own = outcomes.take(rows)
        can_measure = own.is_known.any() or not standard.metric.needs_outcomes
        figures = [
            measure(Tally(each.take(rows), own), standard) if can_measure else Fairness(None)
            for each in attributes
        ]
        periods.append(Period([*names, UNKNOWN][code], len(rows), figures))
    return periods


def _periods(column: Column) -> tuple[Array, list[str]]:
    """Each row's period, or -1, and the periods' names in order."""
    numbers = read_numbers(column)
    is_numeric = holds_numbers(numbers, column)
    if not is_numeric and holds_dates(column):
        months = read_dates(column)[0].astype("datetime64[M]")
        is_long = np.ptp(months[~np.isnat(months)]).astype(int) >= _MAX_MONTHS
        texts = pd.Series(months.astype("datetime64[Y]" if is_long else months.dtype).astype(str))
        codes, names = pd.factorize(texts.mask(np.isnat(months)), sort=True)
        return codes, list(names)
    levels = read_levels(column)
    values = pd.Series(numbers.values()).groupby(levels.codes).first()
    order = sorted(
        range(len(levels.names)), key=lambda i: values[i] if is_numeric else key(levels.names[i])
    )
    levels = levels.taking(order)
    return levels.codes, levels.names
