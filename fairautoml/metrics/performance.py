"""How good predictions are, apart from fairness."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.metrics.dependence import spearman
from fairautoml.metrics.estimates import divide

_MEANS = ("mean_outcome", "mean_prediction", "mean_error")


def defined(value: Array | float) -> float | None:
    return float(value) if np.isfinite(value) else None


def regression_metrics(
    truth: Array, predicted: Array, weights: Array | None
) -> dict[str, float | None]:
    if not len(truth):
        return dict.fromkeys(("mae", "mse", "rmse", "r2", "mape", "spearman", *_MEANS))

    def mean(values: Array) -> float:
        return float(np.average(values, weights=weights))

    errors = np.abs(truth - predicted)
    mse = mean(errors**2)
    return {
        "mae": mean(errors),
        "mse": mse,
        "rmse": mse**0.5,
        "r2": defined(1 - divide(mse, mean((truth - mean(truth)) ** 2))),
        "mape": defined(mean(divide(errors, np.abs(truth)))),  # undefined if any outcome is 0
        "spearman": spearman(truth, predicted),
    } | dict(zip(_MEANS, map(mean, (truth, predicted, predicted - truth)), strict=True))


def binary_metrics(tp: Array, fp: Array, fn: Array, tn: Array) -> dict[str, Array]:
    tp, fp, fn, tn = (np.asarray(count, dtype=float) for count in (tp, fp, fn, tn))
    return {
        "accuracy": (tp + tn) / (tp + fp + fn + tn),
        "f1": divide(2 * tp, 2 * tp + fp + fn),
        "precision": divide(tp, tp + fp),
        "recall": divide(tp, tp + fn),
        "mcc": divide(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


def decision_metrics(confusion: Array) -> dict[str, float | None]:
    """From a table of actual by predicted class. Beyond two, means over the classes."""
    confusion = confusion.astype(float)
    tp, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    total = confusion.sum()
    by_class = binary_metrics(tp, predicted - tp, actual - tp, total - actual - predicted + tp)
    if len(tp) == 2:
        return {name: defined(values[1]) for name, values in by_class.items()}
    means = {name: np.nan_to_num(values)[actual > 0].mean() for name, values in by_class.items()}
    spread = np.sqrt((total**2 - predicted @ predicted) * (total**2 - actual @ actual))
    means["mcc"] = divide(tp.sum() * total - actual @ predicted, spread)
    means["accuracy"] = tp.sum() / total
    return {name: defined(value) for name, value in means.items()}


@dataclass(frozen=True)
class Ranking:
    """The true and false positives at every cut-off, from the highest down."""

    cutoffs: Array
    tp: Array
    fp: Array
    rows: Array  # above each cut-off, whatever their weights

    @classmethod
    def of(cls, is_positive: Array, scores: Array, weights: Array | None = None) -> "Ranking":
        order = np.argsort(-scores)
        ordered = scores[order]
        ends = np.append(np.flatnonzero(np.diff(ordered)), len(scores) - 1)
        own = 1 if weights is None else weights[order]
        tp, fp = (np.cumsum(own * each[order])[ends] for each in (is_positive, ~is_positive))
        cutoffs = (ordered[ends] + np.append(ordered[ends[:-1] + 1], 0)) / 2
        return cls(cutoffs, tp, fp, ends + 1)

    @property
    def auc(self) -> float | None:
        area = np.trapezoid(np.append(0.0, self.tp), np.append(0.0, self.fp))
        return defined(divide(area, float(self.tp[-1]) * float(self.fp[-1])))

    def best_values(self) -> dict[str, tuple[float, float]]:
        """For each metric that depends on the cut-off: its best value, and that cut-off."""
        metrics = binary_metrics(self.tp, self.fp, self.tp[-1] - self.tp, self.fp[-1] - self.fp)
        places = {name: np.nanargmax(v) for name, v in metrics.items() if not np.isnan(v).all()}
        return {
            name: (float(metrics[name][i]), float(self.cutoffs[i])) for name, i in places.items()
        }
