"""The cells of the report's tables, as text."""

from dataclasses import dataclass

from fairautoml import formats
from fairautoml.figures.assessment import Performance
from fairautoml.figures.groups import AttributeFigures, GroupRow, GroupTable
from fairautoml.metrics.fairness import Fairness
from fairautoml.standard import LOSS_DIFFERENCE, METRICS, Standard

_SHARES = {
    "accuracy": "Accuracy",
    "selection": "Selection rate",
    "over_highest": "Over highest",
    "tpr": "TPR",
    "fnr": "FNR",
    "fpr": "FPR",
    "tnr": "TNR",
    "base": "Base rate",
}
_ERRORS = {
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "r2": "R²",
    "mape": "MAPE",
    "spearman": "Spearman",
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
_COMPLEMENTS = {"tnr": "fpr"}  # judged on the same rows


@dataclass(frozen=True)
class FairnessRow:
    key: str
    name: str
    value: str
    interval: str
    bar: str
    outcome: str
    is_chosen: bool


@dataclass(frozen=True)
class MetricRow:
    key: str
    name: str
    value: str
    best: str
    best_cutoff: str


def figure(name: str, value: float | None, interval: tuple[float, float] | None = None) -> str:
    if name == "over_highest":
        return formats.against(value, Standard(METRICS["dpr"], METRICS["dpr"].default_threshold, 0))
    if name in _SHARES or name == "mape":
        return formats.percent(value, interval)
    return (
        formats.number(value)
        if name in ("mae", "mse", "rmse", "logloss")
        else formats.decimals(value)
    )


def group_columns(table: GroupTable) -> list[str]:
    present = {name for row in table.rows for name in row.figures}
    return [name for name in (_SHARES if table.label is not None else _ERRORS) if name in present]


def group_cell(row: GroupRow, name: str) -> str:
    if not row.figures or (name == "over_highest" and row.kind != "group"):
        return HIDDEN
    rate = _COMPLEMENTS.get(name, name)
    text = figure(name, row.figures[name], row.intervals.get(rate))
    return text + THIN * (rate in row.unjudged)


def outcome(fairness: Fairness) -> str:
    if fairness.value is None:
        return "undefined" if fairness.gap else "not judged"
    return "meets" if fairness.clears else "borderline" if fairness.meets else "misses"


def fairness_rows(attribute: AttributeFigures, standard: Standard) -> list[FairnessRow]:
    rows = []
    for key, each in attribute.fairness.items():
        if key == LOSS_DIFFERENCE.key:
            ends = " to ".join(formats.number(end, 3) for end in (each.low, each.high))
            value = formats.number(each.value, 3)
            rows.append(FairnessRow(key, "RMSE difference", value, ends, "", "", False))
            continue
        own = standard.for_metric(METRICS[key])
        value, ends = formats.against(each.value, own), formats.interval(each, own)
        name = own.metric.name.capitalize()
        rows.append(FairnessRow(key, name, value, ends, own.bar, outcome(each), own == standard))
    return rows


def metric_rows(performance: Performance) -> list[MetricRow]:
    rows = []
    for name, value in performance.metrics.items():
        best = performance.best_values.get(name)
        at_best = (figure(name, best[0]), f"{best[1]:.3f}") if best else ("", "")
        rows.append(MetricRow(name, FIGURE_NAMES[name], figure(name, value), *at_best))
    return rows


def swept_fairness(values: list[float | None], standard: Standard) -> list[str]:
    return [
        f"{formats.against(value, standard)}, {'meets' if standard.meets(value) else 'misses'}"
        for value in values
    ]


def change_columns(table: GroupTable) -> list[str]:
    return ["selection", "tpr", "fpr", "accuracy"] if table.label is not None else ["rmse", "mae"]
