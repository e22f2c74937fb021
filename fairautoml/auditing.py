"""Audit the predictions of any model."""

import datetime
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, matches
from fairautoml.base.options import OPTIONS, documented, parse_options
from fairautoml.base.standard import Standard, find_metric
from fairautoml.data.answers import Answers, read_answers
from fairautoml.data.files.reading import read_whole
from fairautoml.data.groups import UNKNOWN, Attribute, protect_small_groups, read_attributes
from fairautoml.data.sampling import Sampling, read_people, read_weights
from fairautoml.data.table import Column, Table, as_table, given_column, sensitive_columns
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.combinations import with_combinations
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import check_judgeable
from fairautoml.metrics.periods import by_period
from fairautoml.metrics.tally import Tally
from fairautoml.model.model import Model
from fairautoml.model.model_file import load
from fairautoml.model.scoring import score_for_audit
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

    @property
    def by_period(self) -> pd.DataFrame:
        """With `by`: the metric for each month, year or value, and for each attribute."""
        return pd.DataFrame(
            [
                (period.name, period.rows, attribute.name, each.value, each.low, each.high)
                for period in self.periods
                for attribute, each in zip(self.assessment.attributes, period.fairness, strict=True)
            ],
            columns=["period", "rows", "attribute", "value", "low", "high"],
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
    model: Any = None,
    by: str | None = None,
    sensitive_features: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    metric: str | None = None,
    threshold: float | None = None,
    underprivileged: Any = None,
    bands: Any = None,
    reference: Any = None,
    favourable: Any = None,
    intersect: bool | None = None,
    min_group: int | None = None,
    select_rate: float | None = None,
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
    model : path, loaded model or fitted estimator, default=None
        It scores the rows, and gives the target, attributes, bands, metric and bar that are not
        given here.
    by : str, default=None
        A column for each of whose months, years or values the figure is given too.
    sensitive_features : str, list of str, Series, array or DataFrame
        The attributes to protect: names of columns, or one value for each row.
    groups : str, Series or array, default=None
        Who each row is about, if people have several: a column's name, or the values.
    sample_weight : str, Series or array, default=None
        Survey or exposure weights: a column's name, or the values.
    {options}
    encoding : str, default=None
        Of a text file. By default: detected.

    Returns
    -------
    Audit
        It prints as the verdict, and has `fair`, the DataFrames `metrics`, `by_group` and
        `by_period`, and `report(path)`.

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
    asked = {name: value for name, value in locals().items() if value is not None}
    is_path = isinstance(data, str | Path)
    table = read_whole(Path(data), encoding) if is_path else as_table(data, "data")
    limits.check_shape(table.source, len(table), len(table.names))
    opened = None if model is None else _opened(model)
    asked = _inherited(opened, table, asked) | asked if opened else asked
    options = parse_options(**{name: asked[name] for name in asked.keys() & OPTIONS.keys()})
    sensitive = sensitive_columns(asked.get("sensitive_features"), table)
    if not sensitive:
        raise FairAutoMLError("An audit needs an attribute. Name its column with --sensitive.")
    outcome = table.column(asked["target"]) if "target" in asked else None
    person, weight = (
        given_column(asked.get(name), table, name) for name in ("groups", "sample_weight")
    )
    weights = read_weights(weight)
    if opened:
        source, answers = opened.name, score_for_audit(opened, table, outcome, options, weights)
    else:
        column = _predictions(table, prediction)
        source, answers = column.name, read_answers(column, outcome, options, weights)
    found = answers.target
    standard = options.standard(found.task, found.favoured(options.favourable))
    if outcome is None and standard.metric.needs_outcomes:
        raise FairAutoMLError(f"The {standard.metric.name} needs the outcomes. Add --target.")

    sampling = (read_people(person) if person else Sampling()).weighted_by(weights)
    everyone, counts = (
        _outcomes(answers, sampling, standard),
        np.full(len(table), True) if weights is None else weights > 0,
    )
    is_blank = np.isnan(answers.predicted) & counts
    attributes, notes = read_attributes(sensitive, options)
    attributes, is_decided, pooling_notes = protect_small_groups(
        attributes, sampling, counts & ~is_blank
    )
    if not (is_decided & (everyone.is_known | (outcome is None))).any():
        raise FairAutoMLError(f"No row of {table.source} has both an outcome and a prediction.")

    def of_rows(rows: Array) -> tuple[Outcomes, list[Attribute]]:
        outcomes, own = everyone.take(rows), [each.take(rows) for each in attributes]
        return outcomes, with_combinations(own, outcomes.sampling) if options.intersect else own

    outcomes, judged = of_rows(is_decided)
    for attribute in judged:
        check_judgeable(Tally(attribute, outcomes), standard, counts_small_groups=True)
    assessment, as_refusals = assess(outcomes, judged, standard), None
    if len(found.labels) == 2 and is_blank.any():
        as_refusals = assess(*of_rows(is_decided | is_blank), standard)
    blanks = {each.name: _counts(each.take(is_blank)) for each in attributes}
    by_column = table.column(by).take(np.flatnonzero(is_decided)) if by else None
    periods = by_period(by_column, outcomes, judged, standard) if by_column else []
    notes = table.notes + answers.notes + notes + pooling_notes
    if outcome and (unknown := int((~outcomes.is_known).sum())):
        notes.append(
            f"{counted(unknown, 'row')} with no outcome count in selection rates, not in errors."
        )
    roles = [
        f"{flag} {each.name}" for flag, each in (("--id", person), ("--weight", weight)) if each
    ]
    return Audit(
        source=PurePath(table.source).name,
        sha256=table.sha256,
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        target=outcome.name if outcome else None,
        prediction=source,
        task=found.task,
        labels=found.label_names,
        standard=standard,
        cutoff=answers.cutoff,
        assessment=assessment,
        statuses=assessment.statuses(standard, as_refusals),
        blanks=blanks,
        options=options.in_words() + roles,
        by=by_column.name if by_column else None,
        periods=periods,
        verdict=judge_audit(
            assessment, standard, found.label_names, answers.cutoff, blanks, as_refusals, periods
        ),
        notes=notes,
    )


def _predictions(table: Table, name: str) -> Column:
    if name == "prediction" and not matches(name, table.names):
        raise FairAutoMLError(
            f"{table.source} has no column 'prediction'. Name the right one with --prediction, "
            "or have --model make it."
        )
    return table.column(name)


def _opened(model: Any) -> Model:
    return load(model) if isinstance(model, str | Path) else getattr(model, "model_", model)


def _inherited(model: Model, table: Table, asked: dict[str, Any]) -> dict[str, Any]:
    """What the model was judged by, less what the user's own choices make void."""
    own = {name: value for name, value in model.judged_by.items() if value}
    own |= {"threshold": model.judged_by["threshold"]} if model.judged_by else {}
    own["target"] = model.target.name
    void = [
        name
        for name in ("target", "groups", "sample_weight")
        if not matches(own.get(name, ""), table.names)
    ]
    if "metric" in asked and find_metric(asked["metric"]).key != own.get("metric"):
        void.append("threshold")
    if "sensitive_features" in asked:
        names = [each.name for each in sensitive_columns(asked["sensitive_features"], table)]
        for name in own.keys() & {"bands", "underprivileged", "reference"}:
            own[name] = [each for each in own[name] if matches(each.partition("=")[0], names)]
        void += ["intersect"] * (len(names) < 2)
    return {name: value for name, value in own.items() if name not in void}


def _outcomes(answers: Answers, sampling: Sampling, standard: Standard) -> Outcomes:
    """Every row, with a blank decision taken as a refusal: the label that people do not want."""
    truth, labels = answers.truth, answers.target.label_names
    if not labels:
        return Outcomes(truth, answers.predicted, labels, None, sampling)
    truth = None if truth is None else np.nan_to_num(truth, nan=-1).astype(np.int64)
    predicted = np.nan_to_num(answers.predicted, nan=int(standard.favourable == 0)).astype(np.int64)
    stated = None if answers.chances is None else np.nan_to_num(answers.chances)
    return Outcomes(truth, predicted, labels, None, sampling, stated)


def _counts(attribute: Attribute) -> dict[str, int]:
    names = [*attribute.groups, UNKNOWN]
    return {names[code]: int(n) for code, n in enumerate(np.bincount(attribute.codes)) if n}
