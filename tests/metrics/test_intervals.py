"""The 95% intervals cover the truth at least 93% of the time, by simulation."""

import numpy as np
import pytest

from fairautoml.base.standard import LOSS_DIFFERENCE, METRICS, Standard
from fairautoml.data.groups import Attribute
from fairautoml.metrics.fairness import measure
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.tally import Tally

ROUNDS = 1000

# Each group's rows, true positive rate and false positive rate. Half of each has the label.
CLASSIFIERS = {
    "two equal groups": [(400, 0.7, 0.2), (400, 0.7, 0.2)],
    "five equal groups": [(200, 0.7, 0.2)] * 5,
    "an equal small group": [(800, 0.7, 0.2), (70, 0.7, 0.2)],
    "an unequal small group": [(800, 0.8, 0.3), (500, 0.7, 0.25), (70, 0.5, 0.1)],
    "a wide gap": [(300, 0.9, 0.4), (300, 0.4, 0.05)],
}
# Each group's rows and RMSE.
REGRESSORS = {
    "equal groups": [(400, 1.0), (400, 1.0), (400, 1.0)],
    "an equal small group": [(800, 1.0), (35, 1.0)],
    "an unequal small group": [(800, 1.0), (35, 1.6)],
}
ERRORS = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "long-tailed": lambda rng, rows: rng.laplace(size=rows) / 2**0.5,
}


def true_value(metric, rates):
    if metric.is_ratio:
        return min(min(each) / max(each) for each in rates)
    return max(max(each) - min(each) for each in rates)


def coverage(metric, truth, sizes, draw):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    attribute, rng = (
        Attribute("group", list("abcde"[: len(sizes)]), codes),
        np.random.default_rng(0),
    )
    found = [
        measure(Tally(attribute, draw(rng, codes)), Standard(metric, 0.5, 10))
        for _ in range(ROUNDS)
    ]
    return np.mean([each.low <= truth <= each.high for each in found])


@pytest.mark.parametrize("case", CLASSIFIERS)
@pytest.mark.parametrize("key", ["dpr", "dpd", "eor", "eod"])
def test_classification_intervals_cover(key, case):
    sizes, tpr, fpr = map(np.array, zip(*CLASSIFIERS[case], strict=True))

    def draw(rng, codes):
        truth = rng.integers(2, size=len(codes))
        selected = rng.random(len(codes)) < np.where(truth, tpr[codes], fpr[codes])
        return Outcomes(truth, selected.astype(int), ["0", "1"])

    truth = true_value(METRICS[key], [(tpr + fpr) / 2] if "dp" in key else [tpr, fpr])
    assert 0.93 <= coverage(METRICS[key], truth, sizes, draw) < 0.9995


@pytest.mark.parametrize("errors", ERRORS)
@pytest.mark.parametrize("case", REGRESSORS)
@pytest.mark.parametrize("metric", [METRICS["glr"], LOSS_DIFFERENCE], ids=["ratio", "difference"])
def test_regression_intervals_cover(metric, case, errors):
    sizes, rmse = map(np.array, zip(*REGRESSORS[case], strict=True))

    def draw(rng, codes):
        return Outcomes(ERRORS[errors](rng, len(codes)) * rmse[codes], np.zeros(len(codes)), [])

    assert 0.93 <= coverage(metric, true_value(metric, [rmse]), sizes, draw) < 0.9995
