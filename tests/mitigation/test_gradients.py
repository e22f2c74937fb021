"""The hand-derived gradients, against finite differences."""

import numpy as np
import pytest
from scipy.special import softmax

from fairautoml.base.standard import METRICS, Standard
from fairautoml.metrics.dependence import table_correlation
from fairautoml.metrics.estimates import share_variance
from fairautoml.metrics.pairs import pairs_of
from fairautoml.mitigation import aim
from fairautoml.mitigation.correction.objective import Goal, Objective
from fairautoml.mitigation.selection.sample_order import _correlation_slopes


def differences(function, x, step):
    return np.array(
        [(function(x + each) - function(x - each)) / (2 * step) for each in step * np.eye(len(x))]
    )


@pytest.mark.parametrize("rows", [30, 5000], ids=["capped", "free"])
@pytest.mark.parametrize("metric", ["dpr", "dpd"])
def test_safety_by_the_rates(metric, rows):
    standard = Standard(METRICS[metric], METRICS[metric].default_threshold, 1)
    pairs, rates = pairs_of(np.arange(3)), np.array([0.3, 0.37, 0.52 if metric == "dpd" else 0.33])

    def slack(rates):
        return aim.slack(
            rates, share_variance(rates, rows), pairs, standard, (1 - 2 * rates) / rows
        )

    weights = aim.joint(slack(rates).z)[1]
    derived = np.bincount(pairs[:, 0], weights * slack(rates).by_first)
    derived += np.bincount(pairs[:, 1], weights * slack(rates).by_second)
    expected = differences(lambda x: aim.joint(slack(x).z)[0], rates, 1e-6)
    np.testing.assert_allclose(derived, expected, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize(
    ("classes", "cutoff", "shares"),
    [(2, 0.5, (0, 1)), (2, 0.3, (0.5, 0.7)), (2, 0.6, (0.5, 0.5)), (3, None, (0, 1))],
)
@pytest.mark.parametrize("metric", ["dpr", "dpd"])
def test_the_corrections_cost_and_surplus(metric, classes, cutoff, shares):
    rng, rows = np.random.default_rng(0), 2000
    group = rng.integers(2, size=rows)
    estimates = (0.6 * group + 0.4 * rng.random(rows))[:, None]
    scores = rng.normal(size=(rows, classes)) + np.outer(group, np.arange(classes))
    truth = (softmax(scores, axis=1).cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
    compared = [1] if classes == 2 else list(range(classes))
    goal = Goal(
        Standard(METRICS[metric], METRICS[metric].default_threshold, 1),
        membership=np.array([group == 0, group == 1]),
        rate_segments=np.tile(np.eye(2), (len(compared), 1)),
        rate_classes=np.repeat(compared, 2),
        pairs=np.vstack([pairs_of(np.arange(2)) + 2 * n for n in range(len(compared))]),
        weights=rng.uniform(0.5, 1.5, rows),
        rate_sizes=np.tile(np.bincount(group), len(compared)),
        cutoff=cutoff,
        shares=shares,
        aim=1.6,
    )
    scores = np.diff(scores) if classes == 2 else scores
    objective = Objective(goal, scores, estimates, truth, np.arange(rows))
    objective.smooth_by(0.3)
    x = np.append(rng.normal(0, 0.1, objective.size), 0)
    for part in (objective.cost, objective.surplus):
        expected = differences(lambda x, part=part: part(x)[0], x, 2e-3)[:-1]
        np.testing.assert_allclose(part(x)[1](), expected, rtol=0.02, atol=2e-3)


def test_maximal_correlation_by_the_counts():
    counts = np.random.default_rng(0).integers(20, 200, (3, 4)).astype(float)
    expected = differences(lambda x: table_correlation(x.reshape(3, 4)) ** 2, counts.ravel(), 1e-3)
    np.testing.assert_allclose(_correlation_slopes(counts).ravel(), expected * counts.sum(), 1e-4)
