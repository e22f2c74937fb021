"""What can be said of any predictions, from their assessment alone."""

from dataclasses import dataclass

from fairautoml.base.names import counted, listed, quote
from fairautoml.base.rates import SELECTION, TRUE_POSITIVE, Rate
from fairautoml.base.standard import METRICS, Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Assessment
from fairautoml.metrics.fairness import Fairness
from fairautoml.metrics.groups import AttributeFigures, GroupRow, GroupTable, Standing
from fairautoml.report import formats

_MAX_GROUPS_NAMED = 8


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str
    caution: bool = False


@dataclass(frozen=True)
class Verdict:
    status: Status
    headline: str
    findings: list[Finding]

    @property
    def sentences(self) -> list[str]:
        return [self.headline, *(f"{each.topic}: {each.text}" for each in self.findings)]


def rows_and_people(assessment: Assessment, noun: str) -> str:
    people = f" of {counted(assessment.people, 'person')}" * (assessment.people < assessment.rows)
    return counted(assessment.rows, noun) + people


def stated(fairness: Fairness, standard: Standard) -> str:
    if fairness.value is None:
        why = "nobody is selected" if standard.metric.suits("binary") else "a mean is not positive"
        return f"undefined, as {why if fairness.gap else 'no rate can be judged'}"
    value = formats.against(fairness.value, standard)
    return f"{value} (95% interval {formats.interval(fairness, standard)})"


def fairness_findings(
    assessment: Assessment, standard: Standard, labels: list[str], before: Assessment | None = None
) -> list[Finding]:
    """`before` is the same model without mitigation."""
    findings = []
    for place, attribute in enumerate(assessment.attributes):
        findings.append(_attribute_finding(attribute, standard, labels))
        for group, standing in attribute.standings.items():
            earlier = before.attributes[place] if before else None
            findings.append(_underprivileged_finding(group, standing, attribute, earlier, standard))
    hidden = [each for a in assessment.attributes for each in _hidden_gaps(a, standard, labels)]
    if hidden:
        findings.append(Finding("Other gaps", f"Outside the usual bar: {'; '.join(hidden)}.", True))
    unjudged = [
        f"In {quote(each.name)}: {listed(each.not_judged, 50)}."
        for each in assessment.attributes
        if each.not_judged
    ]
    if unjudged:
        people = counted(standard.min_group, "person")
        need = f"A rate needs {people} to be judged, unless it clearly misses the bar."
        findings.append(Finding("Not judged", " ".join([*unjudged, need]), True))
    unknown = [
        f"{counted(row.samples, 'row')} with no {quote(attribute.name)}"
        for attribute in assessment.attributes
        for row in attribute.tables[0].rows
        if row.kind == "unknown"
    ]
    if unknown:
        findings.append(Finding("Group unknown", f"Outside the verdict: {listed(unknown)}."))
    return findings


def _attribute_finding(
    attribute: AttributeFigures, standard: Standard, labels: list[str]
) -> Finding:
    fairness = attribute.fairness[standard.metric.key]
    parity = 1 if standard.metric.is_ratio else 0
    outcome = "meets" if fairness.status.meets else "misses"
    text = (
        f"The {standard.metric.name} is {stated(fairness, standard)}, which {outcome} the bar of "
        f"{standard.bar}."
    )
    if attribute.reference:
        sides = ", and only a gap against a group counts" * (standard.favourable is not None)
        text += f" Each group is compared with {quote(attribute.reference)}{sides}."
    if fairness.gap:
        table = attribute.table(fairness.gap.label)
        if len(labels) > 2:
            text += f" The gap is widest for the class {quote(table.label)}."
        text += "".join(_rates(table, rate) for rate in standard.metric.rates)
    if (gap := fairness.gap) and standard.favourable is not None and fairness.value != parity:
        label = None if gap.label is None else labels.index(gap.label)
        if len(labels) <= 2 or label == standard.favourable:
            worse, better = (gap.lowest, gap.highest)[:: standard.direction(gap.rate, label)]
            text += f" {quote(worse)} is worse off than {quote(better)}."
    return Finding(attribute.name, text, caution=not fairness.status.meets)


def _rates(table: GroupTable, rate: Rate) -> str:
    rows = [row for row in table.groups if rate.key not in row.unjudged and row.figures]
    if not rows:
        return ""
    if len(rows) > _MAX_GROUPS_NAMED:
        rows.sort(key=lambda row: row.figures[rate.key] or 0)
        values = f"from {_group_rate(rows[0], rate)} to {_group_rate(rows[-1], rate)}"
    else:
        values = ", ".join(_group_rate(row, rate) for row in rows)
    name = rate.name[0].upper() + rate.name[1:]
    return f" {name}{'' if table.label is None else f' of {quote(table.label)}'}: {values}."


def _group_rate(row: GroupRow, rate: Rate) -> str:
    return (
        f"{formats.rate(rate, row.figures[rate.key], row.intervals.get(rate.key))} for {row.name}"
    )


def _underprivileged_finding(
    group: str,
    standing: Standing | None,
    now: AttributeFigures,
    before: AttributeFigures | None,
    standard: Standard,
) -> Finding:
    topic = f"{group} (underprivileged)"
    if standing is None:
        return Finding(topic, "Its rate cannot be set against another group's here.", True)
    of_class = f" for the class {quote(standing.label)}" if len(now.tables) > 1 else ""
    text = f"Its {standing.rate.name}{of_class} is {_times(group, standing, now)}"
    earlier = before.standings[group] if before else None
    if before and earlier and earlier.ratio is not None and earlier.label == standing.label:
        text += f" ({earlier.ratio:.2f} times that of {quote(earlier.other)} before mitigation)"
    text += "."
    if is_best_served := (earlier or standing).is_best_served:
        text += f" {'Before mitigation it was' if earlier else 'It is'} the best-served group"
        is_assumed = standing.rate == SELECTION and standard.favourable is None
        text += f", if {quote(standing.label)} is wanted." if is_assumed else "."
    elif standing.rate == TRUE_POSITIVE:
        text += _false_positives(group, now.table(standing.label))
    return Finding(topic, text, caution=is_best_served)


def _false_positives(group: str, table: GroupTable) -> str:
    """The other half of equalized odds, which is the harm where the label is unwanted."""
    judged = [row for row in table.groups if row.figures and "fpr" not in row.unjudged]
    highest = max(judged, key=lambda row: row.figures["fpr"] or 0, default=None)
    if highest is None or highest.name != group:
        return ""
    return f" Its false positive rate, {formats.percent(highest.figures['fpr'])}, is the highest."


def _times(group: str, standing: Standing, attribute: AttributeFigures) -> str:
    row = attribute.table(standing.label).group(group)
    rate = standing.rate
    own = formats.rate(rate, row.figures[rate.key], row.intervals.get(rate.key))
    if standing.ratio is None:
        return f"{own}, while that of {quote(standing.other)} is 0"
    return f"{own}, {standing.ratio:.2f} times that of {quote(standing.other)}"


def _hidden_gaps(attribute: AttributeFigures, standard: Standard, labels: list[str]) -> list[str]:
    """One passing number can hide a gap: the other metrics that fail, at their default bars."""
    others = [
        (METRICS[key].name, METRICS[key], fairness)
        for key, fairness in attribute.fairness.items()
        if key in METRICS and METRICS[key].is_usual and key != standard.metric.key
    ]
    if attribute.other_label_parity:
        name = f"parity ratio of the other label, {quote(labels[0])},"
        others.append((name, METRICS["dpr"], attribute.other_label_parity))
    return [
        f"the {name} for {quote(attribute.name)} is "
        f"{formats.against(fairness.value, standard.for_metric(metric))} "
        f"(bar: {standard.for_metric(metric).bar})"
        for name, metric, fairness in others
        if fairness.value is not None and not fairness.status.meets
    ]
