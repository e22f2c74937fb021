"""Audit the predictions of any model."""

import datetime
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from fairautoml import limits
from fairautoml.arrays import Array
from fairautoml.data.cells import as_text, distinct
from fairautoml.data.groups import read_attributes
from fairautoml.data.numbers import read_numbers
from fairautoml.data.reading import read_whole
from fairautoml.data.table import Column, Table, as_table, sensitive_columns
from fairautoml.data.target import Target, read_target
from fairautoml.errors import FairAutoMLError
from fairautoml.figures.assessment import Assessment, assess
from fairautoml.metrics.rates import Outcomes
from fairautoml.names import counted, matches, quote
from fairautoml.options import Options, parse_options
from fairautoml.problem import check_judgeable
from fairautoml.report.render import render_audit, write_report
from fairautoml.standard import Standard
from fairautoml.verdict import Verdict, judge_audit


@dataclass(frozen=True, repr=False)
class Audit:
    source: str
    created: str
    target: str | None
    prediction: str
    task: str
    labels: list[str]  # of two, the positive is the second
    standard: Standard
    assessment: Assessment
    verdict: Verdict
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.verdict.sentences)

    @property
    def fair(self) -> bool:
        return self.assessment.fair

    @property
    def metrics(self) -> pd.DataFrame:
        """One row for each attribute and metric: its value, and the ends of its 95% interval."""
        return pd.DataFrame(
            (attribute.name, key, each.value, each.low, each.high)
            for attribute in self.assessment.attributes
            for key, each in attribute.fairness.items()
        ).set_axis(["attribute", "metric", "value", "low", "high"], axis=1)

    @property
    def by_group(self) -> pd.DataFrame:
        """One row for each group, and for each combination of groups, with its rates."""
        attributes = self.assessment.attributes
        tables = [(each.name, table) for each in attributes for table in each.tables]
        combined = " × ".join(each.name for each in attributes)
        tables += [(combined, table) for table in self.assessment.intersections]
        return pd.DataFrame(
            {"attribute": name, "group": row.name, "label": table.label, "samples": row.samples}
            | row.figures
            for name, table in tables
            for row in table.rows
        )

    def report(self, path: str | Path) -> Path:
        return write_report(Path(path), render_audit(self))


def audit(
    data: Any,
    *,
    prediction: str = "prediction",
    target: str | None = None,
    sensitive_features: Any,
    metric: str | None = None,
    threshold: float | None = None,
    underprivileged: Any = None,
    bands: Any = None,
    min_group: int = 30,
    positive: Any = None,
    cutoff: float | None = None,
    task: str | None = None,
) -> Audit:
    """Measure the fairness of predictions, from a DataFrame or the path of a table.

    `prediction` and `target` name columns. Without `target`, only selection rates are judged.
    With `cutoff`, the prediction column holds probabilities of the positive label.
    """
    options = parse_options(
        metric=metric,
        threshold=threshold,
        underprivileged=underprivileged,
        bands=bands,
        min_group=min_group,
        positive=positive,
        cutoff=cutoff,
        task=task,
    )
    table = read_whole(Path(data)) if isinstance(data, str | Path) else as_table(data, "data")
    limits.check_shape(table.source, len(table), len(table.names))
    sensitive = sensitive_columns(sensitive_features, table)
    if not sensitive:
        raise FairAutoMLError("An audit needs an attribute. Name its column with --sensitive.")
    if prediction == "prediction" and not matches(prediction, table.names):
        raise FairAutoMLError(
            f"{table.source} has no column 'prediction'. Name the right one with --prediction."
        )
    answers, outcome = table.column(prediction), None if target is None else table.column(target)
    found, truth, predicted, notes = _read_answers(table, outcome, answers, options)
    standard = options.standard(found.task)
    if truth is None and standard.metric.rates != ("selection",):
        raise FairAutoMLError(f"The {standard.metric.name} needs the outcomes. Add --target.")

    known = ~np.isnan(predicted if truth is None else predicted + truth)
    if not known.any():
        raise FairAutoMLError(f"No row of {table.source} has both an outcome and a prediction.")
    if not known.all():
        notes.append(
            f"Left out {counted(int((~known).sum()), 'row')} with no outcome or prediction."
        )
    kind = np.int64 if found.labels else float
    truth = None if truth is None else truth[known].astype(kind)
    outcomes = Outcomes(truth, predicted[known].astype(kind), found.label_names)
    attributes, attribute_notes = read_attributes(sensitive, options)
    attributes = [attribute.take(known) for attribute in attributes]
    for attribute in attributes:
        check_judgeable(attribute, outcomes, standard)
    assessment = assess(outcomes, attributes, standard)
    return Audit(
        source=PurePath(table.source).name,
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        target=outcome.name if outcome else None,
        prediction=answers.name,
        task=found.task,
        labels=found.label_names,
        standard=standard,
        assessment=assessment,
        verdict=judge_audit(assessment, standard, found.label_names),
        notes=table.notes + notes + attribute_notes,
    )


def _read_answers(
    table: Table, outcome: Column | None, answers: Column, options: Options
) -> tuple[Target, Array | None, Array, list[str]]:
    """The labels, the outcomes and the predictions, with NaN for a blank."""
    if options.cutoff is not None:
        selected = _above_cutoff(answers, options.cutoff)
        if outcome is None:
            return Target(answers.name, "binary", ["not selected", "selected"]), None, selected, []
        found, truth, notes = read_target(outcome, "binary", options.positive)
        # `predict` writes one column for each label, and either may be the one that was named.
        if matches(answers.name, [f"probability_{found.labels[0]}"]):
            raise FairAutoMLError(
                f"{quote(answers.name)} is not the probability of the positive label, "
                f"{quote(found.labels[1])}. Name the other column, or set --positive."
            )
        return found, truth, selected, notes
    if outcome is None:
        found, predicted, notes = read_target(
            _with_second_label(answers), options.task, options.positive
        )
        if found.task == "regression":
            raise FairAutoMLError(
                f"{quote(answers.name)} holds numbers, not decisions. For a regression add "
                "--target; for probabilities add --cutoff."
            )
        return found, None, predicted[: len(table)], notes
    found, truth, notes = read_target(outcome, options.task, options.positive)
    if found.labels and _holds_fractions(answers) and not _holds_fractions(outcome):
        remedy = (
            "--cutoff if they are probabilities" if found.task == "binary" else "--task regression"
        )
        raise FairAutoMLError(
            f"{quote(answers.name)} holds fractions, but {quote(outcome.name)} holds labels. "
            f"Add {remedy}."
        )
    return found, truth, found.encode(answers), notes


def _holds_fractions(column: Column) -> bool:
    values = read_numbers(column).written
    return bool((values[np.isfinite(values)] % 1).any())


def _above_cutoff(column: Column, cutoff: float) -> Array:
    numbers = read_numbers(column)
    chances = numbers.values(percent_unit=0.01)
    if numbers.is_unreadable.any() or ((chances < 0) | (chances > 1)).any():
        raise FairAutoMLError(
            f"With --cutoff, {quote(column.name)} must hold probabilities from 0 to 1. "
            "Leave it out for a column of labels."
        )
    return np.where(np.isnan(chances), np.nan, chances > cutoff)


def _with_second_label(column: Column) -> Column:
    """A model that gives one answer is still audited, and found not fair."""
    if len({as_text(value) for value in distinct(column.cells)[1]} - {""}) != 1:
        return column
    other = pd.Series(["any other answer"])
    return replace(column, cells=pd.concat([column.cells.astype(object), other], ignore_index=True))
