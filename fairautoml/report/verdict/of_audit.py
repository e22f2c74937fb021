"""The verdict on predictions from any model."""

from fairautoml.base.names import counted, listed, quote
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Assessment
from fairautoml.report import formats
from fairautoml.report.verdict.findings import Finding, Verdict, fairness_findings


def judge_audit(assessment: Assessment, standard: Standard, labels: list[str]) -> Verdict:
    status = assessment.status
    attributes = listed([quote(each.name) for each in assessment.attributes])
    headline = {
        Status.FAIR: f"These predictions are fair for {attributes}, by {standard.metric.name}.",
        Status.BORDERLINE: (
            f"These predictions are borderline: they meet the bar for {attributes}, but not by the "
            "margin, so other rows may not."
        ),
        Status.UNFAIR: f"These predictions are not fair by {standard.metric.name}.",
    }[status]
    text = f"Measured on {counted(assessment.rows, 'row')}."
    if len(labels) == 2:
        text += f" The positive label is {quote(labels[1])}."
    metrics = assessment.performance.metrics
    if "accuracy" in metrics:
        text += f" Accuracy is {formats.percent(metrics['accuracy'])}."
    elif "rmse" in metrics:
        text += f" RMSE is {formats.number(metrics['rmse'])}."
    else:
        text += " With no outcomes, only selection rates can be judged."
    findings = [Finding("Predictions", text)]
    if assessment.flaw:
        findings.append(Finding("Never fair", f"The model {assessment.flaw}.", True))
    return Verdict(status, headline, findings + fairness_findings(assessment, standard, labels))
