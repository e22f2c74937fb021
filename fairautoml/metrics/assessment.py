"""Everything that is measured about one set of predictions, on one set of rows."""

from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.data.groups import Attribute, intersect
from fairautoml.data.sampling import Sampling
from fairautoml.metrics import curves
from fairautoml.metrics.combinations import shown_combinations
from fairautoml.metrics.curves import Series
from fairautoml.metrics.fairness import Fairness, measure, overall_status, worst_of
from fairautoml.metrics.groups import AttributeFigures, GroupTable, attribute_figures, group_tables
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import Z_95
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
    people: int
    loss: float | None
    loss_margin: float | None  # half of the loss's 95% interval
    share_selected: float  # of two classes
    flaw: str | None
    fairness: float | None  # at the worst attribute
    status: Status
    performance: Performance
    attributes: list[AttributeFigures]
    calibration: dict[str, list[Series]]
    intersections: list[GroupTable]
    failing_combination: Fairness | None  # if one clearly misses the bar

    def by_attribute(self, standard: Standard) -> list[Fairness]:
        return [attribute.fairness[standard.metric.key] for attribute in self.attributes]

    def misses(self, standard: Standard) -> list[bool]:
        """For each attribute. Rows too few to judge are no miss."""
        is_flawed = self.flaw is not None and self.people >= 2 * standard.min_group
        return [
            is_flawed or bool(f.gap and not f.status.meets) for f in self.by_attribute(standard)
        ]

    def statuses(self, standard: Standard, check: "Assessment | None" = None) -> list[Status]:
        """For each attribute. A miss in `check` makes it unfair; a pass there rescues nothing."""
        own = [overall_status([each], self.flaw) for each in self.by_attribute(standard)]
        missed = check.misses(standard) if check else [False] * len(own)
        return [Status.UNFAIR if miss else each for each, miss in zip(own, missed, strict=True)]


def assess(outcomes: Outcomes, attributes: list[Attribute], standard: Standard) -> Assessment:
    figures = [attribute_figures(Tally(each, outcomes), standard) for each in attributes]
    judged = [each.fairness[standard.metric.key] for each in figures]
    flaw, chances = outcomes.flaw, outcomes.probabilities
    loss, error = outcomes.loss_and_error or (None, None)
    single = [each for each in attributes if not each.parts]
    combined = Tally(intersect(single), outcomes) if len(single) > 1 else None
    is_judged = len(single) < len(attributes)  # then the combinations have a table already
    of_combinations = measure(combined, standard) if combined else Fairness(None)
    return Assessment(
        rows=len(outcomes.predicted),
        people=outcomes.sampling.count(len(outcomes.predicted)),
        loss=loss,
        loss_margin=error and Z_95 * error,
        share_selected=outcomes.share_selected,
        flaw=flaw,
        fairness=worst_of(judged, standard.metric),
        status=overall_status(judged, flaw),
        performance=_performance(outcomes.known),
        attributes=figures,
        calibration={
            each.name: curves.calibration(each, outcomes, chances)
            for each in attributes
            if chances is not None
        },
        intersections=_intersections(combined, single, standard)
        if combined and not is_judged
        else [],
        failing_combination=of_combinations if of_combinations.clearly_misses(standard) else None,
    )


def _intersections(
    combined: Tally, attributes: list[Attribute], standard: Standard
) -> list[GroupTable]:
    attribute, outcomes = combined.attribute, combined.outcomes
    if len(attribute.groups) * max(1, len(outcomes.compared_classes)) > _MAX_INTERSECTION_ROWS:
        return []
    shown = set(
        compress(attribute.groups, shown_combinations(attributes, attribute, outcomes.sampling))
    )
    return [
        replace(table, rows=[table.rows[0], *(row for row in table.groups if row.name in shown)])
        for table in group_tables(combined, standard)
    ]


def _performance(outcomes: Outcomes) -> Performance:
    truth, predicted, count = outcomes.truth, outcomes.predicted, len(outcomes.labels)
    if truth is None:
        return Performance()
    if outcomes.is_regression:
        return _regression_performance(truth, predicted, outcomes.sampling)
    weights = outcomes.sampling.weights
    confusion = np.bincount(truth * count + predicted, weights, count**2).reshape(count, count)
    if outcomes.probabilities is None:
        return Performance(
            decision_metrics(confusion), confusion=confusion.round().astype(int).tolist()
        )
    loss, _ = outcomes.loss_and_error or (None, None)
    rankings = {
        outcomes.labels[label]: Ranking.of(
            truth == label, outcomes.probabilities[:, label], weights
        )
        for label in outcomes.compared_classes
    }
    areas = [area for ranking in rankings.values() if (area := ranking.auc) is not None]
    drawn = [curves.roc_and_precision_recall(ranking, name) for name, ranking in rankings.items()]
    return Performance(
        {"logloss": loss, "auc": float(np.mean(areas)) if areas else None}
        | decision_metrics(confusion),
        rankings[outcomes.labels[1]].best_values() if count == 2 else {},
        confusion.round().astype(int).tolist(),
        {"roc": [roc for roc, _ in drawn], "precision_recall": [each for _, each in drawn]},
    )


def _regression_performance(truth: Array, predicted: Array, sampling: Sampling) -> Performance:
    bins = min(20, len(truth) // 20)
    drawn = {
        "actual": [
            curves.binned_means("Mean actual", predicted, truth, bins, sampling, with_band=True)
        ],
        "residuals": [curves.residual_histogram(truth, predicted)],
    }
    return Performance(regression_metrics(truth, predicted, sampling.weights), curves=drawn)
