"""Who is selected: the one rule that turns probabilities into decisions."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array, cutoff_selecting
from fairautoml.base.options import Options
from fairautoml.data.sampling import Sampling
from fairautoml.metrics.scores import probabilities

RARE_SHARE = 0.1
_SHARE_LEEWAY = 0.25  # of the smaller side, selected or not


@dataclass(frozen=True)
class Rule:
    """Of two classes, a set cut-off or a set share. With neither, the likeliest class."""

    cutoff: float | None = None
    share: float | None = None
    keeps_share: bool = True  # whether a mitigation must select about as many as its twin

    @classmethod
    def asked(cls, options: Options, y: Array, classes: int, sampling: Sampling) -> "Rule":
        if classes != 2:
            return cls()
        if options.select_rate:
            return cls(share=options.select_rate)
        # Where positives are rare, a cut-off of 0.5 might select nobody.
        if options.cutoff is None and sampling.mean(y) < RARE_SHARE:
            return cls(share=sampling.mean(y))
        return cls(options.cutoff or 0.5)

    def cutoff_for(self, scores: Array, weights: Array | None) -> float | None:
        """The cut-off of a model that gives these scores."""
        if self.share is None:
            return self.cutoff
        return cutoff_selecting(self.share, probabilities(scores)[:, 1], weights)

    def share_limits(self, twin_share: float) -> tuple[float, float]:
        """The least and the most that a mitigated model may select."""
        leeway = _SHARE_LEEWAY * min(twin_share, 1 - twin_share)
        if self.cutoff is None or not self.keeps_share or not leeway:
            return 0.0, 1.0
        return twin_share - leeway, twin_share + leeway


def decide(chances: Array, cutoff: float | None) -> Array:
    """Class codes: by the cut-off for two classes, else the likeliest."""
    return chances.argmax(axis=1) if cutoff is None else (chances[:, 1] > cutoff).astype(np.int64)
