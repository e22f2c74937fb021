"""The verdict on predictions from any model."""

from fairautoml import formats
from fairautoml.figures.assessment import Assessment
from fairautoml.names import counted, listed, quote
from fairautoml.standard import Standard
from fairautoml.verdict.findings import Finding, Verdict, fairness_findings, status_of


def judge_audit(assessment: Assessment, standard: Standard, labels: list[str]) -> Verdict:
    status = status_of(assessment)
    attributes = listed([quote(each.name) for each in assessment.attributes])
    headline = {
        "fair": f"These predictions are fair for {attributes}, by {standard.metric.name}.",
        "borderline": (
            f"These predictions are borderline: they meet the bar for {attributes}, but not by the "
            "margin, so other rows may not."
        ),
        "unfair": f"These predictions are not fair by {standard.metric.name}.",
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
