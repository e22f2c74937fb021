"""The verdict, in plain sentences. It measures and discloses; it says nothing of the law."""

from fairautoml.verdict.findings import Finding, Verdict
from fairautoml.verdict.of_audit import judge_audit
from fairautoml.verdict.of_model import judge

__all__ = ["Finding", "Verdict", "judge", "judge_audit"]
