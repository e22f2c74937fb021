"""Everything that is measured about one set of predictions, on one set of rows."""

from dataclasses import dataclass, field

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.data.groups import Attribute, intersect
from fairautoml.metrics import curves
from fairautoml.metrics.curves import Series
from fairautoml.metrics.fairness import Z_95, Fairness, overall_status, worst_of
from fairautoml.metrics.groups import AttributeFigures, GroupTable, attribute_figures, group_tables
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.performance import Ranking, decision_metrics, regression_metrics
from fairautoml.metrics.tally import Tally

_MAX_INTERSECTION_ROWS = 400  # combinations × classes


@dataclass(frozen=True)
class Performance:
    metrics: dict[str, float | None] = field(default_factory=dict)
    best_values: dict[str, tuple[float, float]] = field(default_factory=dict)  # value, cut-off
    confusion: list[list[int]] | None = None  # actual by predicted
    curves: dict[str, list[Series]] = field(default_factory=dict)


@dataclass(frozen=True)
class Assessment:
    rows: int
    loss: float | None
    loss_margin: float | None  # half of the loss's 95% interval
    flaw: str | None
    fairness: float | None  # at the worst attribute
    status: Status
    performance: Performance
    attributes: list[AttributeFigures]
    calibration: dict[str, list[Series]]
    intersections: list[GroupTable]

    def by_attribute(self, standard: Standard) -> list[Fairness]:
        return [attribute.fairness[standard.metric.key] for attribute in self.attributes]


def assess(outcomes: Outcomes, attributes: list[Attribute], standard: Standard) -> Assessment:
    figures = [attribute_figures(Tally(each, outcomes), standard) for each in attributes]
    judged = [each.fairness[standard.metric.key] for each in figures]
    flaw, chances = outcomes.flaw, outcomes.probabilities
    return Assessment(
        rows=len(outcomes.predicted),
        loss=outcomes.loss,
        loss_margin=_loss_margin(outcomes),
        flaw=flaw,
        fairness=worst_of(judged, standard.metric),
        status=overall_status(judged, flaw),
        performance=_performance(outcomes),
        attributes=figures,
        calibration={
            each.name: curves.calibration(each, outcomes, chances)
            for each in attributes
            if chances is not None
        },
        intersections=_intersections(outcomes, attributes, standard),
    )


def _loss_margin(outcomes: Outcomes) -> float | None:
    loss, truth = outcomes.loss, outcomes.truth
    if not loss or truth is None:
        return None
    if outcomes.probabilities is None:
        by_row = (truth - outcomes.predicted) ** 2 / (2 * loss)
    else:
        by_row = np.log(outcomes.probabilities[np.arange(len(truth)), truth].clip(1e-15))
    return float(Z_95 * by_row.std() / np.sqrt(len(truth)))


def _intersections(
    outcomes: Outcomes, attributes: list[Attribute], standard: Standard
) -> list[GroupTable]:
    if len(attributes) < 2:
        return []
    combined = intersect(attributes)
    if len(combined.groups) * max(1, len(outcomes.compared_classes)) > _MAX_INTERSECTION_ROWS:
        return []
    return group_tables(Tally(combined, outcomes), standard)


def _performance(outcomes: Outcomes) -> Performance:
    truth, predicted, count = outcomes.truth, outcomes.predicted, len(outcomes.labels)
    if truth is None:
        return Performance()
    if outcomes.is_regression:
        return _regression_performance(truth, predicted)
    confusion = np.bincount(truth * count + predicted, minlength=count**2).reshape(count, count)
    if outcomes.probabilities is None:
        return Performance(decision_metrics(confusion), confusion=confusion.tolist())
    rankings = {
        outcomes.labels[label]: Ranking.of(truth == label, outcomes.probabilities[:, label])
        for label in outcomes.compared_classes
    }
    areas = [area for ranking in rankings.values() if (area := ranking.auc) is not None]
    drawn = [curves.roc_and_precision_recall(ranking, name) for name, ranking in rankings.items()]
    return Performance(
        {"logloss": outcomes.loss, "auc": float(np.mean(areas)) if areas else None}
        | decision_metrics(confusion),
        rankings[outcomes.labels[1]].best_values() if count == 2 else {},
        confusion.tolist(),
        {"roc": [roc for roc, _ in drawn], "precision_recall": [each for _, each in drawn]},
    )


def _regression_performance(truth: Array, predicted: Array) -> Performance:
    bins = min(20, len(truth) // 20)
    drawn = {
        "actual": [curves.binned_means("Mean actual", predicted, truth, bins, with_band=True)],
        "residuals": [curves.residual_histogram(truth, predicted)],
    }
    return Performance(regression_metrics(truth, predicted), curves=drawn)
