"""The fairness metrics, and the bar that a model is held to."""

from dataclasses import dataclass

from fairautoml.base.names import resolve
from fairautoml.base.rates import FALSE_POSITIVE, RMSE, SELECTION, TRUE_POSITIVE, Rate


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    rates: tuple[Rate, ...]  # compared between groups; the worst counts
    is_ratio: bool

    @property
    def default_threshold(self) -> float:
        return 0.8 if self.is_ratio else 0.25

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
        Metric("dpd", "demographic parity difference", (SELECTION,), is_ratio=False),
        Metric("eor", "equalized odds ratio", _ODDS, is_ratio=True),
        Metric("eod", "equalized odds difference", _ODDS, is_ratio=False),
        Metric("glr", "group loss ratio", (RMSE,), is_ratio=True),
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
        return Standard(metric, metric.default_threshold, self.min_group)
