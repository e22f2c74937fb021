"""The record of an audit."""

from dataclasses import dataclass

from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Assessment
from fairautoml.metrics.periods import Period
from fairautoml.report.verdict.findings import Verdict


@dataclass(frozen=True, repr=False)
class AuditRecord:
    source: str
    sha256: str | None  # of the file, if there was one
    created: str
    target: str | None
    prediction: str
    task: str
    labels: list[str]  # of two, the positive is the second
    standard: Standard
    cutoff: float | None
    assessment: Assessment
    statuses: list[Status]  # for each attribute, with blank decisions counted as refusals too
    blanks: dict[str, dict[str, int]]  # rows with no prediction, by attribute, then group
    options: list[str]  # as they would be typed
    by: str | None
    periods: list[Period]
    verdict: Verdict
    notes: list[str]
