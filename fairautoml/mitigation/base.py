"""What a mitigation is given, and what it gives back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Metric
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit, Family, Params, Training

Job = Callable[[Context], Any]

_LEAST_PRICE = 0.9  # of the best twin's: a weaker twin has a little less to lose


@dataclass(frozen=True)
class Twin:
    """An unmitigated model."""

    family: Family | None  # None for the blend, which cannot be refitted
    params: Params
    fit: CrossFit
    contributions: Array  # on `Context.explained`

    def refitted(self, training: Training) -> CrossFit:
        assert self.family
        return self.family.cross_fit(training, self.params)

    def lighter(self) -> "Twin":
        assert self.family
        return replace(self, params=self.family.lighter(self.params))


@dataclass(frozen=True)
class Rivals:
    """What a variant is up against."""

    to_beat: float  # the lowest loss so far of a model that the choice prefers
    best: float  # that of the model that would be chosen now, if it meets the bar at all
    # What this mitigation added to the loss of the best twin, which goes first and so has None.
    # Infinite if that did not meet the bar.
    price: float | None

    def could_be_beaten_by(self, twin_loss: float) -> bool:
        if self.price is None or math.isinf(self.best):
            return True
        return twin_loss + _LEAST_PRICE * max(0, self.price) < self.best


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
    params: Params | None = None  # those of a quick fit, if it was one
    is_held_back: bool = False  # by having to select about as many as its twin


class Mitigation(Protocol):
    name: str
    refits: bool  # those that do run last, knowing the loss that they have to beat

    def takes(self, task: str, metric: Metric) -> bool: ...

    def obstacle(self, context: Context, leader: Twin) -> str | None:
        """Why it cannot be used on this problem, if so."""

    def preparations(self, context: Context, leader: Twin) -> list[Job]:
        """Work to do once for all families. The results are handed back as `prepared`."""

    def apply(self, context: Context, twin: Twin, prepared: list[Any], rivals: Rivals) -> Mitigated:
        """A variant that cannot beat its rivals may be made more cheaply."""

    def cost_path(self, context: Context, twin: Twin, prepared: list[Any]) -> list[Array]:
        """Held-out scores at rising strengths, for the curve of what fairness costs."""
