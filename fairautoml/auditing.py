"""Audit the predictions of any model."""

import datetime
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from fairautoml.base import limits
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches
from fairautoml.base.options import OPTIONS, documented, parse_options
from fairautoml.data.answers import Answers, read_answers
from fairautoml.data.files.reading import read_whole
from fairautoml.data.groups import UNKNOWN, Attribute, protect_small_groups, read_attributes
from fairautoml.data.sampling import Sampling, read_people
from fairautoml.data.table import as_table, given_column, sensitive_columns
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import check_judgeable
from fairautoml.metrics.tally import Tally
from fairautoml.report.audit_record import AuditRecord
from fairautoml.report.render import render_audit, write_report
from fairautoml.report.verdict.of_audit import judge_audit


@dataclass(frozen=True, repr=False)
class Audit(AuditRecord):
    """What `audit` found. Printing it gives the verdict."""

    def __repr__(self) -> str:
        return "\n".join(self.verdict.sentences)

    @property
    def fair(self) -> bool:
        """Whether the predictions meet the bar on every attribute."""
        return self.verdict.status.meets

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
    groups: Any = None,
    metric: str | None = None,
    threshold: float | None = None,
    underprivileged: Any = None,
    bands: Any = None,
    min_group: int = 30,
    positive: Any = None,
    cutoff: float | None = None,
    task: str | None = None,
    categorical: Any = None,
    encoding: str | None = None,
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
    groups : str, Series or array, default=None
        Who each row is about, if people have several: a column's name, or the values.
    {options}
    encoding : str, default=None
        Of a text file. By default: detected.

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
    table = (
        read_whole(Path(data), encoding) if isinstance(data, str | Path) else as_table(data, "data")
    )
    limits.check_shape(table.source, len(table), len(table.names))
    sensitive = sensitive_columns(sensitive_features, table)
    if not sensitive:
        raise FairAutoMLError("An audit needs an attribute. Name its column with --sensitive.")
    if prediction == "prediction" and not matches(prediction, table.names):
        raise FairAutoMLError(
            f"{table.source} has no column 'prediction'. Name the right one with --prediction."
        )
    column, outcome = table.column(prediction), None if target is None else table.column(target)
    answers = read_answers(column, outcome, options)
    standard, labels = options.standard(answers.target.task), answers.target.label_names
    if outcome is None and standard.metric.needs_outcomes:
        raise FairAutoMLError(f"The {standard.metric.name} needs the outcomes. Add --target.")
    person = given_column(groups, table, "groups")
    everyone = _outcomes(answers, read_people(person) if person else Sampling())
    attributes, attribute_notes = read_attributes(sensitive, options)

    is_decided = ~np.isnan(answers.predicted)
    attributes, is_decided, pooling_notes = protect_small_groups(
        attributes, everyone.sampling, is_decided
    )
    is_blank = np.isnan(answers.predicted)
    outcomes, decided = everyone.take(is_decided), [each.take(is_decided) for each in attributes]
    if not (is_decided if outcome is None else outcomes.is_known).any():
        raise FairAutoMLError(f"No row of {table.source} has both an outcome and a prediction.")
    for attribute in decided:
        check_judgeable(Tally(attribute, outcomes), standard, counts_small_groups=True)
    assessment, as_refusals = assess(outcomes, decided, standard), None
    if len(labels) == 2 and is_blank.any():
        rows = is_decided | is_blank
        as_refusals = assess(everyone.take(rows), [a.take(rows) for a in attributes], standard)
    statuses = assessment.statuses(standard, as_refusals)
    blanks = {each.name: _counts(each.take(is_blank)) for each in attributes}
    notes = table.notes + answers.notes + attribute_notes + pooling_notes
    if outcome and (unknown := int((~outcomes.is_known).sum())):
        notes.append(
            f"{counted(unknown, 'row')} with no outcome count in selection rates, not in errors."
        )
    return Audit(
        source=PurePath(table.source).name,
        sha256=table.sha256,
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        target=outcome.name if outcome else None,
        prediction=column.name,
        task=answers.target.task,
        labels=labels,
        standard=standard,
        cutoff=options.cutoff,
        assessment=assessment,
        statuses=statuses,
        blanks=blanks,
        verdict=judge_audit(assessment, standard, labels, options.cutoff, blanks, as_refusals),
        notes=notes,
    )


def _outcomes(answers: Answers, sampling: Sampling) -> Outcomes:
    """Every row, with a blank decision taken as a refusal."""
    truth, labels = answers.truth, answers.target.label_names
    if not labels:
        return Outcomes(truth, answers.predicted, labels, None, sampling)
    truth = None if truth is None else np.nan_to_num(truth, nan=-1).astype(np.int64)
    return Outcomes(
        truth, np.nan_to_num(answers.predicted).astype(np.int64), labels, None, sampling
    )


def _counts(attribute: Attribute) -> dict[str, int]:
    names = [*attribute.groups, UNKNOWN]
    return {names[code]: int(n) for code, n in enumerate(np.bincount(attribute.codes)) if n}
