"""From a table and options to the numbers that the search works on."""

import hashlib
from dataclasses import dataclass

import numpy as np

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, fold, listed, quote, quoted
from fairautoml.base.options import Options
from fairautoml.base.standard import Standard
from fairautoml.data.column_types import type_column
from fairautoml.data.features import Encoder, Feature, Surprises
from fairautoml.data.groups import Attribute, read_attributes
from fairautoml.data.table import Column, Table, check_length
from fairautoml.data.target import Target, read_target
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import comparisons
from fairautoml.metrics.tally import Tally
from fairautoml.training.inspection import Inspector

_MIN_ROWS = 10


@dataclass(frozen=True)
class ColumnUse:
    name: str
    used: bool
    description: str  # how it was read, or why it was left out


@dataclass(frozen=True)
class Problem:
    source: str
    X: Array
    y: Array  # class codes or numbers
    target: Target
    encoder: Encoder
    attributes: list[Attribute]
    standard: Standard
    inputs: list[str]
    columns: list[ColumnUse]
    proxies: dict[str, dict[str, float]]  # by attribute, then feature
    notes: list[str]
    warnings: list[str]

    def fingerprint(self) -> str:
        """A SHA-256 of the data as the search saw it, whichever file format it came in."""
        digest = hashlib.sha256(repr((self.target, self.encoder)).encode())
        for values in (self.X, self.y, *(attribute.codes for attribute in self.attributes)):
            digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()


def build_problem(
    table: Table,
    outcome: Column,
    sensitive: list[Column],
    options: Options,
    estimator_task: str | None = None,
) -> Problem:
    """`table` holds the candidate features; the attributes may be among them.

    An estimator fixes the task, "classification" or "regression", and keeps its labels as given.
    """
    limits.check_shape(table.source, len(table), len(table.names))
    if not table.names:
        raise FairAutoMLError(
            f"{table.source} has 0 feature(s) (shape=({len(table)}, 0)) while a minimum of 1 is "
            "required. Add a column beside the target, or check the file's separator."
        )
    check_length(outcome, len(table))
    _check_rows(table.source, len(table))
    target, y, notes = read_target(
        outcome, estimator_task or options.task, options.positive, as_given=bool(estimator_task)
    )
    notes = table.notes + notes
    if options.cutoff is not None and target.task != "binary":
        raise FairAutoMLError(f"--cutoff is for two classes, but the task is {target.task}.")
    known = ~np.isnan(y)
    if not known.all():
        notes.append(
            f"Left out {counted(int((~known).sum()), 'row')} with no {quote(target.name)}."
        )
        table = Table(table.frame[known], table.source, table.notation)
        sensitive = [Column(each.name, each.cells[known], each.notation) for each in sensitive]
        _check_rows(table.source, len(table))
    y = y[known] if target.task == "regression" else y[known].astype(np.int64)
    _check_learnable(target, y)

    standard = options.standard(target.task)
    attributes, attribute_notes = read_attributes(sensitive, options)
    for attribute in attributes:
        check_judgeable(attribute, Outcomes(y, y, target.label_names), standard)
    inspector = Inspector(y, target, sensitive, attributes)
    features, columns, feature_notes = _choose_features(table, inspector, options, outcome)
    encoder = Encoder(features)
    return Problem(
        source=table.source,
        X=encoder.encode(table, Surprises()),
        y=y,
        target=target,
        encoder=encoder,
        attributes=attributes,
        standard=standard,
        inputs=table.names,
        columns=columns,
        proxies=inspector.strongest_proxies(),
        notes=notes + attribute_notes + feature_notes,
        warnings=inspector.warnings,
    )


def check_judgeable(attribute: Attribute, outcomes: Outcomes, standard: Standard) -> None:
    compared = comparisons(Tally(attribute, outcomes), standard)
    judged = {attribute.groups[group] for each in compared for group in each.groups}
    need = f"{standard.min_group} rows" + " of one outcome" * (not standard.metric.is_of_everyone)
    if not judged:
        sizes = [
            f"{quote(g)} ({n:,})" for g, n in zip(attribute.groups, attribute.sizes, strict=True)
        ]
        raise FairAutoMLError(
            f"The attribute {quote(attribute.name)} cannot be judged: that takes two groups with "
            f"{need} each, and it has {listed(sizes) or 'none'}. "
            "Add rows, merge groups or lower --min-group."
        )
    if unjudged := [group for group in attribute.underprivileged if group not in judged]:
        raise FairAutoMLError(
            f"The underprivileged group {quoted(unjudged)} cannot be judged: it has fewer than "
            f"{need}. Add rows, merge it with another group or lower --min-group."
        )


def _check_rows(source: str, rows: int) -> None:
    if rows < _MIN_ROWS:
        raise FairAutoMLError(
            f"{source} has {counted(rows, 'sample')} with a target. "
            f"Training needs {_MIN_ROWS} rows or more."
        )


def _check_learnable(target: Target, y: Array) -> None:
    if y.min() == y.max():
        raise FairAutoMLError(
            f"The target {quote(target.name)} has one value only. Choose another."
        )
    if target.labels and np.count_nonzero((counts := np.bincount(y)) > 1) < 2:
        raise FairAutoMLError(
            f"The class {quote(target.labels[int(counts.argmin())])} of {quote(target.name)} has "
            "one row only, so no model can be both fitted and checked on it. Add rows."
        )


def _choose_features(
    table: Table, inspector: Inspector, options: Options, outcome: Column
) -> tuple[list[Feature], list[ColumnUse], list[str]]:
    excluded = {table.find(name) for name in options.exclude}
    categorical = {table.find(name) for name in options.categorical}
    sensitive = {fold(attribute.name) for attribute in inspector.attributes}
    features, uses, notes = [], [], []
    for name in table.names:
        feature = None
        if fold(name) in sensitive:
            description = "it is a sensitive attribute"
        elif name == outcome.cells.name:
            description = "it is the target"
        elif name in excluded:
            description = "it was excluded"
        else:
            column = table.column(name)
            typed = type_column(column, name in categorical)
            feature, description = typed.feature, typed.description
            if feature and (copied := inspector.inspect(feature, column)):
                feature, description = None, f"it copies the attribute {quote(copied)}"
            notes += typed.notes if feature else [f"Left out {quote(name)}: {description}."]
        uses.append(ColumnUse(name, feature is not None, description))
        features += [feature] if feature else []
    if not features:
        reasons = listed([f"{quote(use.name)} ({use.description})" for use in uses], 4)
        raise FairAutoMLError(
            f"No column of {table.source} is left to learn from: {reasons}. Add a feature column."
        )
    return features, uses, notes
