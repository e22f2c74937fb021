"""Who is selected: the one rule that turns probabilities into decisions."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.metrics.scores import probabilities

_RARE_SHARE = 0.1
_SHARE_LEEWAY = 0.25  # of the smaller side, selected or not


@dataclass(frozen=True)
class Rule:
    """Of two classes, a set cut-off or a set share. With neither, the likeliest class."""

    cutoff: float | None = None
    share: float | None = None
    keeps_share: bool = True  # whether a mitigation must select about as many as its twin

    @classmethod
    def for_target(cls, y: Array, classes: int, cutoff: float | None) -> "Rule":
        if classes != 2:
            return cls()
        # Where positives are rare, a cut-off of 0.5 might select nobody.
        if cutoff is None and y.mean() < _RARE_SHARE:
            return cls(share=float(y.mean()))
        return cls(cutoff or 0.5)

    def cutoff_for(self, scores: Array) -> float | None:
        """The cut-off of a model that gives these scores."""
        if self.share is None:
            return self.cutoff
        return _cutoff_selecting(self.share, probabilities(scores)[:, 1])

    def share_limits(self, twin_share: float) -> tuple[float, float]:
        """The least and the most that a mitigated model may select."""
        leeway = _SHARE_LEEWAY * min(twin_share, 1 - twin_share)
        if self.cutoff is None or not self.keeps_share or not leeway:
            return 0.0, 1.0
        return twin_share - leeway, twin_share + leeway


def decide(chances: Array, cutoff: float | None) -> Array:
    """Class codes: by the cut-off for two classes, else the likeliest."""
    return chances.argmax(axis=1) if cutoff is None else (chances[:, 1] > cutoff).astype(np.int64)


def _cutoff_selecting(share: float, positive_chances: Array) -> float:
    """The cut-off that selects closest to `share` of the rows, and not none of them."""
    values, counts = np.unique(positive_chances, return_counts=True)
    if len(values) == 1:
        return float(values[0])
    selected = 1 - np.cumsum(counts)[:-1] / len(positive_chances)
    place = int(np.abs(selected - share).argmin())
    return float(values[place : place + 2].mean())
