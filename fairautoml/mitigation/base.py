"""What a mitigation is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Metric
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit, Family, Params

Job = Callable[[Context], Any]


@dataclass(frozen=True)
class Twin:
    """An unmitigated model."""

    family: Family
    params: Params
    fit: CrossFit
    contributions: Array  # on `Context.explained`


@dataclass(frozen=True)
class Inference:
    """What a score correction infers about people, and what it does with that."""

    auc: dict[str, dict[str, float | None]]  # by attribute, then group
    changed: dict[str, dict[str, float]]  # the share of each group's decisions, or its mean shift
    features: dict[str, float]  # mean absolute SHAP value in the correction alone


@dataclass(frozen=True)
class Mitigated:
    fit: CrossFit
    strength: float
    description: str
    details: dict[str, Any] = field(default_factory=dict)
    contributions: Array | None = None  # on `Context.explained`, if they come for free
    inference: Inference | None = None
    is_held_back: bool = False  # by having to select about as many as its twin


class Mitigation(Protocol):
    name: str
    refits: bool  # those that do run last, knowing the loss that they have to beat

    def takes(self, task: str, metric: Metric) -> bool: ...

    def obstacle(self, context: Context, leader: Twin) -> str | None:
        """Why it cannot be used on this problem, if so."""

    def preparations(self, context: Context, leader: Twin) -> list[Job]:
        """Work to do once for all families. The results are handed back as `prepared`."""

    def apply(self, context: Context, twin: Twin, prepared: list[Any], to_beat: float) -> Mitigated:
        """`to_beat` is the lowest loss so far of a model that the choice prefers."""

    def cost_path(self, context: Context, twin: Twin, prepared: list[Any]) -> list[Array]:
        """Held-out scores at rising strengths, for the curve of what fairness costs."""
