"""Later or outside rows, scored once after the choice."""

from dataclasses import dataclass, replace

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches, quote
from fairautoml.data.features import Surprises, describe_surprises
from fairautoml.data.groups import Attribute, read_attribute
from fairautoml.data.table import Table
from fairautoml.metrics.assessment import Assessment, assess
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.model.predictors.base import Predictor
from fairautoml.training.problem import Problem


@dataclass(frozen=True)
class OutsideRows:
    source: str
    X: Array
    y: Array
    attributes: list[Attribute]
    notes: list[str]

    def assess(self, predictor: Predictor, cutoff: float | None, problem: Problem) -> Assessment:
        outcomes = Outcomes.of(self.y, predictor.scores(self.X), problem.target.label_names, cutoff)
        return assess(outcomes, self.attributes, problem.standard)


def read_outside_rows(table: Table, problem: Problem) -> OutsideRows:
    """Read before the search, so that a fault in the file costs no training time."""
    target = problem.target
    y = target.encode(table.column(target.name))
    known = ~np.isnan(y)
    if not known.any():
        raise FairAutoMLError(f"{table.source} has no values of {quote(target.name)} to test on.")
    surprises = Surprises()
    X = problem.encoder.encode(table, surprises)[known]
    notes = [*table.notes, *describe_surprises(surprises)]
    if not known.all():
        notes.append(
            f"Left out {counted(int((~known).sum()), 'row')} with no {quote(target.name)}."
        )
    attributes = []
    for trained in problem.attributes:
        found = read_attribute(table.column(trained.name), trained.cuts, notes)
        marked = [g for name in trained.underprivileged for g in matches(name, found.groups)]
        attributes.append(
            replace(found.take(known), name=trained.name, underprivileged=tuple(marked))
        )
    y = y[known].astype(np.int64 if target.labels else float)
    return OutsideRows(table.source, X, y, attributes, [f"Test file: {note}" for note in notes])
