"""The cells of the report's tables, as text."""

from dataclasses import dataclass

from fairautoml.base.names import quote
from fairautoml.base.standard import LOSS_DIFFERENCE, METRICS, Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Performance
from fairautoml.metrics.fairness import Fairness
from fairautoml.metrics.groups import AttributeFigures, GroupRow, GroupTable
from fairautoml.metrics.periods import Period
from fairautoml.report import formats

_SHARES = {
    "accuracy": "Accuracy",
    "class_accuracy": "Accuracy, this class",
    "selection": "Selection rate",
    "selected": "Selected",
    "impact_ratio": "Impact ratio",
    "tpr": "TPR",
    "fnr": "FNR",
    "fpr": "FPR",
    "tnr": "TNR",
    "precision": "Precision",
    "stated": "Stated chance",
    "base": "Base rate",
}
_ERRORS = {
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "r2": "R²",
    "mape": "MAPE",
    "spearman": "Spearman",
    "mean_outcome": "Mean outcome",
    "mean_prediction": "Mean prediction",
    "mean_error": "Mean signed error",
}
_OVERALL = {
    "logloss": "Logloss",
    "auc": "AUC",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "mcc": "MCC",
}
FIGURE_NAMES = _SHARES | _ERRORS | _OVERALL

HIDDEN, THIN = "", "†"


@dataclass(frozen=True)
class FairnessRow:
    key: str
    name: str
    value: str
    interval: str
    bar: str
    status: Status
    is_chosen: bool


@dataclass(frozen=True)
class MetricRow:
    key: str
    name: str
    value: str
    best: str
    best_cutoff: str


def figure(name: str, value: float | None, interval: tuple[float, float] | None = None) -> str:
    if name == "impact_ratio":
        return formats.against(value, Standard(METRICS["dpr"], METRICS["dpr"].default_threshold, 0))
    if name == "selected":
        return f"{value:,.0f}"
    if name in _SHARES or name == "mape":
        return formats.percent(value, interval)
    return (
        formats.number(value)
        if name in ("mae", "mse", "rmse", "logloss") or name.startswith("mean_")
        else formats.decimals(value)
    )


def group_columns(table: GroupTable) -> list[str]:
    present = {name for row in table.rows for name in row.figures}
    return [name for name in (_SHARES if table.label is not None else _ERRORS) if name in present]


def group_cell(row: GroupRow, name: str) -> str:
    if not row.figures or (name == "impact_ratio" and row.kind != "group"):
        return HIDDEN
    text = figure(name, row.figures[name], row.intervals.get(name))
    return text + THIN * (name in row.unjudged)


def impact_key(table: GroupTable) -> str:
    which = "the most selected of the groups that are large enough to judge"
    which = "the reference" if table.is_reference else which
    return f"Impact ratio: the selection rate over that of {quote(table.against)}, {which}."


def period_cells(period: Period, standard: Standard) -> list[str]:
    return [
        f"{formats.against(f.value, standard)} ({formats.interval(f, standard)}), {f.status.word}"
        if f.value is not None
        else (f.status if f.gap else Status.PLAIN).word
        for f in period.fairness
    ]


def fairness_rows(
    attribute: AttributeFigures, standard: Standard, status: Status
) -> list[FairnessRow]:
    """`status` is the attribute's own, which the metric that decides is shown with."""
    rows = []
    for key, each in attribute.fairness.items():
        if key == LOSS_DIFFERENCE.key:
            ends = " to ".join(formats.number(end, 3) for end in (each.low, each.high))
            value = formats.number(each.value, 3)
            rows.append(FairnessRow(key, "RMSE difference", value, ends, "", each.status, False))
            continue
        own = standard.for_metric(METRICS[key])
        value, ends = formats.against(each.value, own), formats.interval(each, own)
        name = own.metric.name.capitalize()
        shown = status if own == standard else each.status if each.gap else Status.PLAIN
        rows.append(FairnessRow(key, name, value, ends, own.bar, shown, own == standard))
    return rows


def metric_rows(performance: Performance) -> list[MetricRow]:
    rows = []
    for name, value in performance.metrics.items():
        best = performance.best_values.get(name)
        at_best = (figure(name, best[0]), f"{best[1]:.3f}") if best else ("", "")
        rows.append(MetricRow(name, FIGURE_NAMES[name], figure(name, value), *at_best))
    return rows


def swept_fairness(figures: list[Fairness], standard: Standard) -> list[str]:
    return [f"{formats.against(each.value, standard)}, {each.status.word}" for each in figures]


def change_columns(table: GroupTable) -> list[str]:
    return (
        ["selection", "tpr", "fpr", "accuracy"]
        if table.label is not None
        else ["rmse", "mae", "mean_prediction"]
    )
