"""The verdict on predictions from any model."""

from fairautoml.base.names import listed, quote, quoted
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Assessment
from fairautoml.metrics.periods import Period
from fairautoml.report import formats
from fairautoml.report.verdict.findings import Finding, Verdict, fairness_findings, rows_and_people
from fairautoml.report.verdict.headline import scope_of, with_caveats


def judge_audit(
    assessment: Assessment,
    standard: Standard,
    labels: list[str],
    cutoff: float | None,
    blanks: dict[str, dict[str, int]],
    as_refusals: Assessment | None,
    periods: list[Period],
) -> Verdict:
    """`as_refusals` is of all the rows, with each blank decision taken as a refusal."""
    status = Status.worst(assessment.statuses(standard, as_refusals))
    scope = scope_of(assessment, standard)
    headline = {
        Status.FAIR: f"fair {scope}",
        Status.BORDERLINE: f"borderline {scope}: they meet the bar, but its interval does not",
        Status.UNFAIR: f"not fair by {standard.metric.name}",
    }[status]
    if assessment.status.meets and not status.meets:
        headline += ", if blank decisions are counted as refusals"
    findings = [
        _predictions(assessment, labels, cutoff),
        Finding("Never fair", f"The model {assessment.flaw}.", True) if assessment.flaw else None,
        _blanks(blanks, as_refusals, standard),
        *fairness_findings(assessment, standard, labels),
    ]
    if missed := [p.name for p in periods if any(f.clearly_misses(standard) for f in p.fairness)]:
        findings.append(
            Finding("By period", f"It clearly misses the bar in {quoted(missed, 12)}.", True)
        )
    headline = with_caveats(f"These predictions are {headline}", status, assessment, standard)
    return Verdict(status, headline, [each for each in findings if each])


def _predictions(assessment: Assessment, labels: list[str], cutoff: float | None) -> Finding:
    text = f"Measured on {rows_and_people(assessment, 'row')}."
    if len(labels) == 2:
        text += f" The positive label is {quote(labels[1])}"
        text += "." if cutoff is None else f", given above a cut-off of {cutoff:g}."
    metrics = assessment.performance.metrics
    if "accuracy" in metrics:
        text += f" Accuracy is {formats.percent(metrics['accuracy'])}."
    elif "rmse" in metrics:
        text += f" RMSE is {formats.number(metrics['rmse'])}."
    else:
        text += " With no outcomes, errors cannot be judged."
    return Finding("Predictions", text)


def _blanks(
    blanks: dict[str, dict[str, int]], as_refusals: Assessment | None, standard: Standard
) -> Finding | None:
    counts = [
        f"By {quote(name)}: {listed([f'{n:,} for {group}' for group, n in groups.items()], 50)}."
        for name, groups in blanks.items()
        if groups
    ]
    if not counts:
        return None
    text = f"The figures leave out rows with no prediction. {' '.join(counts)}"
    if as_refusals is None:
        return Finding("Blank predictions", text, True)
    value, misses = (
        formats.against(as_refusals.fairness, standard),
        any(as_refusals.misses(standard)),
    )
    text += f" Counted as refusals, they make the {standard.metric.name} {value}"
    return Finding("Blank decisions", text + (", which misses the bar." if misses else "."), misses)
