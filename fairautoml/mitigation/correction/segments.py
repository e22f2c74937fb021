"""The segments of a score correction: a group (for parity), or a group and a label (for odds)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import Rate
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.pairs import compared_outcomes, judged_groups
from fairautoml.metrics.tally import Tally
from fairautoml.mitigation.base import Twin
from fairautoml.training.context import Context

_MIN_ROWS = 10
_NEGLIGIBLE_SHARE = 0.01


@dataclass(frozen=True)
class Segment:
    attribute: int
    group: int
    label: int | None

    def counts_in(self, attribute: int, group: int, rate: Rate, label: int | None) -> bool:
        """Whether its rows are among those of that group's rate of `label`."""
        is_covered = self.label is None or label is None or rate.covers(self.label, label)
        return (self.attribute, self.group) == (attribute, group) and is_covered

    def rows(self, context: Context) -> Array:
        is_in = context.attributes[self.attribute].codes == self.group
        return is_in if self.label is None else is_in & (context.training.y == self.label)


def judged_segments(context: Context, tallies: list[Tally]) -> list[Segment]:
    metric, y = context.standard.metric, context.training.y
    labels: Sequence[int | None] = [None]
    if not metric.is_of_everyone:
        labels = np.flatnonzero(compared_outcomes(metric, Outcomes(y, y, context.labels))).tolist()
    return [
        Segment(number, group, label)
        for number, tally in enumerate(tallies)
        for group in judged_groups(tally, context.standard).tolist()
        for label in labels
    ]


def fitted_segments(context: Context, leader: Twin) -> list[Segment]:
    """The segments that get a model. An attribute's largest is implied if the segments cover it."""
    judged = judged_segments(context, context.tallies(leader.fit.scores))
    sizes = {segment: int(segment.rows(context).sum()) for segment in judged}
    fewest = min(_MIN_ROWS, context.standard.min_group)
    fitted = []
    for number in range(len(context.attributes)):
        own = [
            segment
            for segment, size in sizes.items()
            if segment.attribute == number and size >= fewest
        ]
        if own and sum(map(sizes.__getitem__, own)) >= (1 - _NEGLIGIBLE_SHARE) * len(
            context.training.y
        ):
            own.remove(max(own, key=sizes.__getitem__))
        fitted += own
    return fitted
