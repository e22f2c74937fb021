"""The record of an audit."""

from dataclasses import dataclass

from fairautoml.base.standard import Standard
from fairautoml.metrics.assessment import Assessment
from fairautoml.report.verdict.findings import Verdict


@dataclass(frozen=True, repr=False)
class AuditRecord:
    source: str
    created: str
    target: str | None
    prediction: str
    task: str
    labels: list[str]  # of two, the positive is the second
    standard: Standard
    assessment: Assessment
    verdict: Verdict
    notes: list[str]
