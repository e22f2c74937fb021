"""Audit the predictions of any model."""

import datetime
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches, quote
from fairautoml.base.options import OPTIONS, Options, documented, parse_options
from fairautoml.data.cells import as_text, distinct
from fairautoml.data.files.reading import read_whole
from fairautoml.data.groups import read_attributes
from fairautoml.data.numbers import read_numbers
from fairautoml.data.table import Column, Table, as_table, sensitive_columns
from fairautoml.data.target import Target, read_target
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.report.audit_record import AuditRecord
from fairautoml.report.render import render_audit, write_report
from fairautoml.report.verdict.of_audit import judge_audit
from fairautoml.training.problem import check_judgeable


@dataclass(frozen=True, repr=False)
class Audit(AuditRecord):
    """What `audit` found. Printing it gives the verdict."""

    def __repr__(self) -> str:
        return "\n".join(self.verdict.sentences)

    @property
    def fair(self) -> bool:
        """Whether the predictions meet the bar on every attribute."""
        return self.assessment.status.meets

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
        """Write the HTML report, and return its path."""
        return write_report(Path(path), render_audit(self))


@documented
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
    """Measure the fairness of any model's predictions.

    Parameters
    ----------
    data : DataFrame or path
        The predictions and the attributes, and the outcomes if they are known.
    prediction : str, default='prediction'
        The column of decisions, of numbers for a regression, or of scores with `cutoff`.
    target : str, default=None
        The column of outcomes. Without it, only selection rates are judged.
    sensitive_features : str, list of str, Series, array or DataFrame
        The attributes to protect: names of columns, or one value for each row.
    {options}

    Returns
    -------
    Audit
        It prints as the verdict, and has `fair`, the DataFrames `metrics` and `by_group`, and
        `report(path)`.

    Examples
    --------
    >>> import pandas as pd
    >>> from fairautoml import audit
    >>> decisions = pd.DataFrame({"sex": ["f", "m"] * 200, "prediction": [1, 1, 0, 1] * 100})
    >>> result = audit(decisions, sensitive_features="sex")
    >>> result.fair
    False
    >>> float(result.metrics.set_index("metric").value["dpr"])
    0.5
    """
    options = parse_options(**{name: value for name, value in locals().items() if name in OPTIONS})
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
    if truth is None and standard.metric.needs_outcomes:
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
            "Add --cutoff if they are probabilities"
            if found.task == "binary"
            else "Set --task to regression"
        )
        raise FairAutoMLError(
            f"{quote(answers.name)} holds fractions, but {quote(outcome.name)} holds labels. "
            f"{remedy}."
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
