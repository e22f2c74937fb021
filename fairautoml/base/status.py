"""Fair, borderline or not: the one status behind every word, badge and exit code."""

from collections.abc import Iterable
from enum import StrEnum


class Status(StrEnum):
    """From the best to the worst."""

    PLAIN = "plain"  # nothing was judged
    FAIR = "fair"  # the whole 95% interval meets the bar
    BORDERLINE = "borderline"  # the figure meets the bar, and its interval does not
    UNFAIR = "unfair"

    @classmethod
    def worst(cls, statuses: Iterable["Status"]) -> "Status":
        return max(statuses, key=lambda status: status.rank, default=cls.PLAIN)

    @property
    def rank(self) -> int:
        return list(Status).index(self)

    @property
    def meets(self) -> bool:
        return self in (Status.FAIR, Status.BORDERLINE)

    @property
    def clears(self) -> bool:
        return self is Status.FAIR

    def passes(self, strict: bool) -> bool:
        return self.clears if strict else self.meets

    @property
    def word(self) -> str:
        return {Status.PLAIN: "not judged", Status.UNFAIR: "not fair"}.get(self, self.value)
