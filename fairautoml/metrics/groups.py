"""Figures for one attribute: its groups' rates, and the fairness metrics."""

from dataclasses import dataclass, field, replace

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.base.names import counted, quote, quoted
from fairautoml.base.rates import FALSE_POSITIVE, RATES, RMSE, TRUE_POSITIVE, Rate
from fairautoml.base.standard import LOSS_DIFFERENCE, METRICS, Standard
from fairautoml.base.status import Status
from fairautoml.data.groups import UNKNOWN
from fairautoml.metrics.caveats import Caveats, find_caveats
from fairautoml.metrics.dependence import crosstab, discretize, mutual_information
from fairautoml.metrics.estimates import GroupRate, divide
from fairautoml.metrics.fairness import Fairness, measure
from fairautoml.metrics.pairs import Z_95, compare, is_rare_class, judged_groups, large_groups
from fairautoml.metrics.performance import defined, regression_metrics
from fairautoml.metrics.tally import Tally

OVERALL = "Overall"
_COMPLEMENTS = {TRUE_POSITIVE.key: "fnr", FALSE_POSITIVE.key: "tnr"}


@dataclass(frozen=True)
class GroupRow:
    name: str
    kind: str  # "overall", "group", or "unknown" for the rows with no value
    samples: int
    people: int
    underprivileged: bool = False
    figures: dict[str, float | None] = field(default_factory=dict)  # empty for a tiny group
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    unjudged: list[str] = field(default_factory=list)  # the rates that rest on too few rows


@dataclass(frozen=True)
class GroupTable:
    label: str | None  # the class that counts as selected; None for a regression
    rows: list[GroupRow]
    is_reference: bool = False  # whether that group was named, or is merely the most selected
    against: str | None = None  # the group that the impact ratio is measured against

    @property
    def groups(self) -> list[GroupRow]:
        return [row for row in self.rows if row.kind == "group"]

    def group(self, name: str) -> GroupRow:
        return next(row for row in self.groups if row.name == name)


@dataclass(frozen=True)
class Standing:
    """An underprivileged group's rate over the reference's, or the best-served other group's."""

    ratio: float | None  # None if that other rate is 0
    rate: Rate
    label: str | None
    other: str
    is_best_served: bool


@dataclass(frozen=True)
class AttributeFigures:
    name: str
    fairness: dict[str, Fairness]  # by metric
    other_label_parity: Fairness | None
    mutual_information: float
    tables: list[GroupTable]
    standings: dict[str, Standing | None]
    not_judged: list[str]
    caveats: Caveats
    reference: str | None
    parts: tuple[str, ...]  # the attributes that it combines, if it does

    def table(self, label: str | None) -> GroupTable:
        return next(table for table in self.tables if table.label == label)


def attribute_figures(tally: Tally, standard: Standard) -> AttributeFigures:
    outcomes, attribute = tally.outcomes, tally.attribute
    metrics = [each for each in METRICS.values() if all(map(outcomes.can_measure, each.rates))]
    fairness = {metric.key: measure(tally, standard.for_metric(metric)) for metric in metrics}
    if outcomes.can_measure(RMSE):
        difference = measure(tally, standard.for_metric(LOSS_DIFFERENCE))
        fairness[LOSS_DIFFERENCE.key] = replace(difference, status=Status.PLAIN)
    other_label = None
    if len(outcomes.labels) == 2:
        other_label = measure(tally, standard.for_metric(METRICS["dpr"]), labels=[0])
    answers = discretize(outcomes.predicted) if outcomes.is_regression else outcomes.predicted
    counts = crosstab(attribute.codes, answers)[: len(attribute.groups)]
    return AttributeFigures(
        name=attribute.name,
        fairness=fairness,
        other_label_parity=other_label,
        mutual_information=mutual_information(counts),
        tables=group_tables(tally, standard),
        standings={name: _standing(tally, standard, name) for name in attribute.underprivileged},
        not_judged=_not_judged(tally, standard),
        caveats=find_caveats(tally, standard),
        reference=attribute.reference,
        parts=attribute.parts,
    )


def group_tables(tally: Tally, standard: Standard) -> list[GroupTable]:
    tables, measured = [], [rate for rate in RATES if tally.outcomes.can_measure(rate)]
    if tally.outcomes.is_regression:
        rates = tally.rates(measured)
        figures = _regression_figures(tally)
        for each in rates:  # the mean prediction takes in the rows with no outcome
            for entry, value in zip(figures, each.values, strict=True):
                entry[each.rate.key] = defined(value)
        return [_table(tally, standard, None, rates, figures)]
    for label in tally.outcomes.compared_classes:
        rates = tally.rates(measured, [label])
        columns = share_columns(tally, label)
        large, selection = large_groups(rates[0], standard), columns["selection"]
        named = [
            group for group in large if tally.attribute.groups[group] == tally.attribute.reference
        ]
        top = named[0] if named else large[selection[large].argmax()] if len(large) else None
        if tally.outcomes.stated is not None and tally.outcomes.truth is not None:
            columns["stated"] = tally.mean_where_known(tally.outcomes.stated[:, label])
        if len(tally.outcomes.labels) > 2 and tally.outcomes.truth is not None:
            known = tally.confusion[:, :-1]
            columns["class_accuracy"] = columns["accuracy"]
            columns["accuracy"] = divide(known.trace(axis1=1, axis2=2), known.sum(axis=(1, 2)))
        columns["selected"] = tally.selected(label)
        columns["impact_ratio"] = divide(selection, 0 if top is None else selection[top])
        figures = [
            {name: defined(values[entry]) for name, values in columns.items()}
            for entry in range(len(tally.rows))
        ]
        table = _table(tally, standard, tally.outcomes.labels[label], rates, figures)
        against = None if top is None else tally.attribute.groups[top]
        tables.append(replace(table, against=against, is_reference=bool(named)))
    return tables


def share_columns(tally: Tally, label: int) -> dict[str, Array]:
    """Each share that a group table shows, for every entry of the tally."""
    columns = {
        rate.key: tally.shares(rate, label).values
        for rate in RATES
        if tally.outcomes.can_measure(rate)
    }
    if tally.outcomes.truth is not None:
        tp, fp, fn, tn = tally.counts(label)
        columns |= {
            "accuracy": divide(tp + tn, tp + fp + fn + tn),
            "precision": divide(tp, tp + fp),
            "fnr": divide(fn, tp + fn),
            "tnr": divide(tn, fp + tn),
            "base": divide(tp + fn, tp + fp + fn + tn),
        }
    return columns


def _regression_figures(tally: Tally) -> list[dict[str, float | None]]:
    if tally.outcomes.truth is None:
        return [{} for _ in tally.rows]
    known, codes = tally.outcomes.known, tally.attribute.codes[tally.outcomes.is_known]
    truth, predicted = np.asarray(known.truth), known.predicted
    ends = np.cumsum(np.bincount(codes, minlength=len(tally.rows))[:-2])
    members: list[Array] = np.split(np.argsort(codes), ends)
    weights = known.sampling.weights
    return [
        regression_metrics(truth[rows], predicted[rows], None if weights is None else weights[rows])
        for rows in [*members, np.arange(len(truth))]
    ]


def _table(
    tally: Tally,
    standard: Standard,
    label: str | None,
    rates: list[GroupRate],
    figures: list[dict[str, float | None]],
) -> GroupTable:
    attribute, people, count = tally.attribute, tally.people, len(tally.attribute.groups)
    bounds = {each.rate.key: each.bounds(Z_95) for each in rates}
    judged = {each.rate.key: compare(tally, each, standard).groups.tolist() for each in rates}
    for key, complement in _COMPLEMENTS.items():
        if key in bounds:
            bounds[complement] = 1 - bounds[key][1], 1 - bounds[key][0]
            judged[complement] = judged[key]

    def row(entry: int, name: str, kind: str) -> GroupRow:
        is_group, shown = kind == "group", people[entry] >= MIN_SHOWN
        return GroupRow(
            name,
            kind,
            int(tally.rows[entry]),
            int(people[entry]),
            underprivileged=is_group and name in attribute.underprivileged,
            figures=figures[entry] if shown else {},
            intervals={
                rate: (float(low[entry]), float(high[entry]))
                for rate, (low, high) in bounds.items()
                if shown and np.isfinite(high[entry])
            },
            unjudged=[rate for rate in judged if is_group and entry not in judged[rate]],
        )

    rows = [row(entry, name, "group") for entry, name in enumerate(attribute.groups)]
    unknown = [row(count, UNKNOWN, "unknown")] if people[count] else []
    return GroupTable(label, [row(count + 1, OVERALL, "overall"), *rows, *unknown])


def _standing(tally: Tally, standard: Standard, name: str) -> Standing | None:
    """On the metric's first rate. Of several classes, the one where the group stands lowest."""
    if name not in tally.attribute.groups:  # in these rows it was pooled
        return None
    names, own = tally.attribute.groups, tally.attribute.groups.index(name)
    standings = []
    for rate in tally.rates(standard.metric.rates[:1]):
        groups = compare(tally, rate, standard).groups
        groups = groups[rate.people[groups] >= MIN_SHOWN]
        if own not in groups or len(groups) < 2:
            continue
        service = standard.direction(rate.rate, rate.label) * rate.values
        ranked = groups[np.argsort(service[groups], kind="stable")]
        others = ranked[ranked != own]
        other = next((g for g in others if names[g] == tally.attribute.reference), others[-1])
        is_best = bool(service[own] > service[others[-1]])
        label = None if rate.label is None else tally.outcomes.labels[rate.label]
        ratio = defined(divide(rate.values[own], rate.values[other]))
        standings.append(Standing(ratio, rate.rate, label, names[other], is_best))
    return min(
        standings, key=lambda each: np.inf if each.ratio is None else each.ratio, default=None
    )


def _not_judged(tally: Tally, standard: Standard) -> list[str]:
    names, labels, least = tally.attribute.groups, tally.outcomes.labels, standard.min_group
    is_small = tally.people[:-2] < least
    is_judged = np.isin(np.arange(len(names)), judged_groups(tally, standard))
    found = [
        f"{quote(names[group])} ({counted(int(tally.people[group]), 'person')})"
        for group in np.flatnonzero(is_small & ~is_judged)
    ]
    for rate in tally.rates(standard.metric.rates):
        of_class = (
            f" for {quote(labels[rate.label])}"
            if rate.label is not None and len(labels) > 2
            else ""
        )
        if rate.label is not None and is_rare_class(tally, rate.label, standard):
            rows = counted(int(tally.confusion[-1, :, rate.label].sum()), "row")
            found.append(f"the class {quote(labels[rate.label])} (predicted for {rows})")
            continue
        is_thin = (rate.people[:-2] < least) & (~is_small | is_judged)
        is_thin[compare(tally, rate, standard).groups] = False
        if thin := [names[group] for group in np.flatnonzero(is_thin)]:
            found.append(f"the {rate.rate.name}{of_class} of {quoted(thin, len(thin))}")
    return list(dict.fromkeys(found))
