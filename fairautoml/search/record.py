"""The record of a run: what was asked, what was tried, and every figure in the report."""

import json
from dataclasses import dataclass, field
from typing import Any

from fairautoml.base.options import Options
from fairautoml.base.rates import Rate
from fairautoml.base.standard import Standard
from fairautoml.base.status import Status
from fairautoml.metrics.assessment import Assessment
from fairautoml.metrics.importance import Importance
from fairautoml.metrics.sweep import Sweep
from fairautoml.metrics.trend import Trend
from fairautoml.mitigation.base import Inference
from fairautoml.training.families.base import LearningCurve, Params
from fairautoml.training.problem import ColumnUse


@dataclass(frozen=True)
class ModelRecord:
    name: str
    family: str
    params: Params
    shipping: str
    seconds: float
    cutoff: float | None
    assessment: Assessment  # on the held-out rows
    statuses: list[Status]  # for each attribute, with the test rows counted
    learning_curve: LearningCurve
    importance: Importance
    mitigation: str | None = None
    twin: str | None = None
    strength: float | None = None
    description: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    inference: Inference | None = None
    test: Assessment | None = None  # of the best, and of each model that it could overturn

    @property
    def status(self) -> Status:
        return Status.worst(self.statuses)

    @property
    def loss(self) -> float:
        return self.assessment.loss or 0.0


@dataclass(frozen=True)
class Absence:
    """A candidate that is not on the leaderboard."""

    name: str
    kind: str  # "failed", "skipped", or "dropped" for a setting that was not good enough
    reason: str


@dataclass(frozen=True)
class CostPoint:
    loss: float
    fairness: list[float | None]  # by attribute


@dataclass(frozen=True)
class CostCurve:
    twin: str
    mitigation: str
    points: list[CostPoint]


@dataclass(frozen=True)
class GroupFacts:
    name: str
    kind: str
    rows: int
    underprivileged: bool
    base_rates: list[float] | None  # each label's share, or the target's mean; None if tiny


@dataclass(frozen=True)
class DataFacts:
    source: str
    sha256: str
    hashed: str  # what the hash is of
    rows: int
    people: int
    target: str
    task: str
    labels: list[str]  # of two, the positive is the second
    validation: str
    baseline_loss: float
    is_rare: bool  # whether the positive label is
    role_columns: dict[str, str]  # those given as `--id` and `--weight`
    groups: dict[str, list[GroupFacts]]
    columns: list[ColumnUse]
    proxies: dict[str, dict[str, float]]
    notes: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class RunRecord:
    created: str
    seconds: float
    options: Options
    versions: dict[str, str]
    standard: Standard
    data: DataFacts
    best: str
    models: list[ModelRecord]  # in the order of the search
    absent: list[Absence]
    correlations: list[list[float | None]]  # Spearman, between the models' predictions
    cost_curve: CostCurve | None
    sweep: Sweep | None
    trends: list[Trend]
    is_share_lifted: bool  # mitigations were let select more or fewer, as none was fair otherwise
    test_source: str | None
    test: Assessment | None

    def model(self, name: str) -> ModelRecord:
        return next(model for model in self.models if model.name == name)

    @property
    def loss_name(self) -> str:
        return "RMSE" if self.data.task == "regression" else "logloss"

    @property
    def leading_metrics(self) -> tuple[str, ...]:
        """Shown beside the loss. Where few are selected, accuracy says little."""
        if self.options.select_rate or self.data.is_rare:
            return "precision", "recall"
        return ("accuracy",) if self.data.labels else ("r2",)

    @property
    def best_unmitigated(self) -> ModelRecord:
        return min((m for m in self.models if m.mitigation is None), key=lambda m: m.loss)

    @property
    def ranked(self) -> list[ModelRecord]:
        """The best, then the other fair models, then the rest, each by loss."""
        return sorted(self.models, key=lambda m: (m.name != self.best, not m.status.meets, m.loss))

    @property
    def distinct(self) -> list[ModelRecord]:
        """Ranked, less the variants that are their twins unchanged."""
        return [model for model in self.ranked if model.strength != 0]

    def copies_of(self, twin: ModelRecord) -> list[ModelRecord]:
        return [model for model in self.models if model.twin == twin.name and model.strength == 0]


def to_json(record: object) -> str:
    def plain(value: object) -> object:
        return value.key if isinstance(value, Rate) else vars(value)

    return json.dumps(record, default=plain, allow_nan=False, separators=(",", ":"))
