"""Later or outside rows, on which models are scored once the choice is made."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches, quote
from fairautoml.base.options import Options
from fairautoml.data.features import Surprises, describe_surprises
from fairautoml.data.groups import Attribute, protect_small_groups, read_attribute
from fairautoml.data.roles import Roles
from fairautoml.data.sampling import Sampling, read_people, read_weights
from fairautoml.data.table import Table
from fairautoml.metrics.combinations import with_combinations
from fairautoml.training.problem import Problem, build_problem
from fairautoml.training.repeats import people_by


@dataclass(frozen=True)
class OutsideRows:
    description: str
    X: Array
    y: Array
    attributes: list[Attribute]
    sampling: Sampling
    notes: list[str]


def read_outside_rows(roles: Roles, description: str, problem: Problem) -> OutsideRows:
    """Read before the search, so that a fault in them costs no training time."""
    roles, notes = roles.weighed()
    target, table = problem.target, roles.table
    y = target.encode(roles.outcome)
    known = ~np.isnan(y)
    if not known.any():
        raise FairAutoMLError(f"No value of {quote(target.name)} is in {description}, to test on.")
    surprises = Surprises()
    X = problem.encoder.encode(table, surprises)
    notes += describe_surprises(surprises)
    if not known.all():
        notes.append(
            f"Left out {counted(int((~known).sum()), 'row')} with no {quote(target.name)}."
        )
    attributes = []
    for trained, column in zip(problem.attributes, roles.sensitive, strict=False):
        found = read_attribute(column, trained.cuts, trained.is_categorical, notes)
        marked = [g for name in trained.underprivileged for g in matches(name, found.groups)]
        reference = (
            trained.reference
            and (matches(trained.reference, found.groups) or [trained.reference])[0]
        )
        attributes.append(
            replace(found, name=trained.name, underprivileged=tuple(marked), reference=reference)
        )
    sampling, keys = Sampling(), problem.person_columns
    if roles.person:
        sampling = read_people(roles.person)
    elif keys and all(matches(name, table.names) for name in keys):
        sampling = people_by(table, keys)
    attributes, stays, pooling_notes = protect_small_groups(attributes, sampling, known)
    if not stays.any():
        raise FairAutoMLError(f"Too few rows are in {description} to test on. Add rows.")
    sampling = sampling.weighted_by(read_weights(roles.weight)).take(stays)
    attributes = [each.take(stays) for each in attributes]
    if len(attributes) < len(problem.attributes):
        attributes = with_combinations(attributes, sampling)
    return OutsideRows(
        description,
        X[stays],
        y[stays].astype(np.int64 if target.labels else float),
        attributes,
        sampling,
        [f"Test rows: {note}" for note in notes + pooling_notes],
    )


def prepare(
    roles: Roles, options: Options, test: Table | None = None, estimator_task: str | None = None
) -> tuple[Problem, OutsideRows | None]:
    """The problem to search on, and the test rows if there are any."""
    if options.time and test is not None:
        raise FairAutoMLError("--time and --test both name the test rows. Choose one.")
    if options.time:
        earlier, later = roles.split_by_time(options.time)
        problem = build_problem(earlier, options, estimator_task)
        description = f"the latest rows by {quote(roles.table.find(options.time))}"
        outside = read_outside_rows(later, description, problem)
    else:
        problem = build_problem(roles, options, estimator_task)
        if test is None:
            return problem, None
        outside = read_outside_rows(roles.in_table(test), PurePath(test.source).name, problem)
    file_notes = [] if test is None else [f"Test rows: {note}" for note in test.notes]
    return replace(problem, notes=problem.notes + file_notes + outside.notes), outside
