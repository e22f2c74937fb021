"""The fairness metrics, and the bar that a model is held to."""

from dataclasses import dataclass, replace

from fairautoml.base.names import resolve
from fairautoml.base.rates import (
    FALSE_POSITIVE,
    MEAN_PREDICTION,
    RMSE,
    SELECTION,
    TRUE_POSITIVE,
    Rate,
)


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    rates: tuple[Rate, ...]  # compared between groups; the worst counts
    is_ratio: bool
    default_threshold: float = 0.8
    is_usual: bool = True  # reported as a gap even where another metric decides

    @property
    def is_of_everyone(self) -> bool:
        """Whether it compares all rows, as parity does, or those of one outcome at a time."""
        return all(rate.is_of_everyone for rate in self.rates)

    @property
    def needs_outcomes(self) -> bool:
        return any(rate.needs_outcomes for rate in self.rates)

    def suits(self, task: str) -> bool:
        return all(task in rate.tasks for rate in self.rates)


_ODDS = (TRUE_POSITIVE, FALSE_POSITIVE)
# The first that suits a task is its default.
METRICS = {
    metric.key: metric
    for metric in (
        Metric("dpr", "demographic parity ratio", (SELECTION,), is_ratio=True),
        Metric("dpd", "demographic parity difference", (SELECTION,), False, 0.25),
        Metric("eor", "equalized odds ratio", _ODDS, is_ratio=True),
        Metric("eod", "equalized odds difference", _ODDS, False, 0.25),
        Metric("eopr", "equal opportunity ratio", (TRUE_POSITIVE,), True, 0.8, is_usual=False),
        Metric("eopd", "equal opportunity difference", (TRUE_POSITIVE,), False, 0.1, False),
        Metric("fprr", "false positive rate ratio", (FALSE_POSITIVE,), True, 0.8, is_usual=False),
        Metric("fprd", "false positive rate difference", (FALSE_POSITIVE,), False, 0.1, False),
        Metric("glr", "group loss ratio", (RMSE,), is_ratio=True),
        Metric("mpr", "mean prediction ratio", (MEAN_PREDICTION,), is_ratio=True),
    )
}
# Reported beside the ratio. It is in the target's units, so it has no threshold.
LOSS_DIFFERENCE = Metric("gld", "group loss difference", (RMSE,), is_ratio=False)


def find_metric(name: str) -> Metric:
    by_name = METRICS | {metric.name: metric for metric in METRICS.values()}
    return by_name[resolve(name.replace("_", " ").replace("-", " "), list(by_name), "metric")]


@dataclass(frozen=True)
class Standard:
    """What "fair" means in one run."""

    metric: Metric
    threshold: float
    min_group: int
    favourable: int | None = (
        None  # the class that people want; of numbers, 1 for high and 0 for low
    )

    def direction(self, rate: Rate, label: int | None) -> int:
        """1 if a group is better off with a higher rate of this label, or -1."""
        if self.favourable is None or not rate.gives:
            return rate.direction
        return 1 if self.favourable == (1 if label is None else label) else -1

    def meets(self, value: float | None) -> bool:
        if value is None:
            return False
        rounding = 1e-12  # 0.6 / 0.75 must meet 0.8
        if self.metric.is_ratio:
            return value >= self.threshold - rounding
        return value <= self.threshold + rounding

    @property
    def bar(self) -> str:
        return f"{'at least' if self.metric.is_ratio else 'at most'} {self.threshold:g}"

    def for_metric(self, metric: Metric) -> "Standard":
        """The bar for another metric: its default, as the user set none for it."""
        if metric == self.metric:
            return self
        return replace(self, metric=metric, threshold=metric.default_threshold)
