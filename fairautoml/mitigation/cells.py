"""The cells of a score correction: a group (for parity), or a group and a label (for odds)."""

from dataclasses import dataclass

import numpy as np

from fairautoml.arrays import Array
from fairautoml.context import Context

_MIN_ROWS = 10
_NEGLIGIBLE_SHARE = 0.01


@dataclass(frozen=True)
class Cell:
    attribute: int
    group: int
    label: int | None

    def rows(self, context: Context) -> Array:
        is_in = context.attributes[self.attribute].codes == self.group
        return is_in if self.label is None else is_in & (context.training.y == self.label)


def judged_cells(context: Context) -> list[Cell]:
    is_parity = "selection" in context.standard.metric.rates
    labels: list[int | None] = [None] if is_parity else list(range(len(context.labels)))
    return [
        Cell(number, group, label)
        for number, attribute in enumerate(context.attributes)
        for group in np.flatnonzero(attribute.sizes >= context.standard.min_group).tolist()
        for label in labels
    ]


def fitted_cells(context: Context) -> list[Cell]:
    """The cells that get a model. An attribute's largest is implied if the cells cover it."""
    sizes = {cell: int(cell.rows(context).sum()) for cell in judged_cells(context)}
    fewest = min(_MIN_ROWS, context.standard.min_group)
    fitted = []
    for number in range(len(context.attributes)):
        own = [cell for cell, size in sizes.items() if cell.attribute == number and size >= fewest]
        if own and sum(map(sizes.__getitem__, own)) >= (1 - _NEGLIGIBLE_SHARE) * len(
            context.training.y
        ):
            own.remove(max(own, key=sizes.__getitem__))
        fitted += own
    return fitted
