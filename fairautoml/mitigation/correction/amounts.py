"""The shift of a regression's predictions that evens out the groups' means, at the least error.

The shifted prediction is linear in its weights, so the squared error and each group's mean and
variance follow from a few moments, and no step of the solver passes over the rows.
"""

import numpy as np
from scipy.optimize import minimize

from fairautoml.base.arrays import Array
from fairautoml.mitigation import aim
from fairautoml.mitigation.correction.objective import Goal
from fairautoml.model.predictors.corrected import Shift

_PASSES = 3  # the variances are held fixed within each
_PRICE = 5.0  # of a unit of missed safety, in the target's variance
_SCALES = (0.2, 1.2)


def find_amount_shift(
    goal: Goal, scores: Array, segments: Array, truth: Array, rows: Array
) -> Shift:
    weights = goal.weights[rows] / goal.weights[rows].sum()
    columns = np.column_stack([scores[rows, 0], segments[rows]])
    means, level = weights @ columns, weights @ truth[rows]
    spreads, unit = np.sqrt(weights @ (columns - means) ** 2).clip(1e-12), truth[rows].std() or 1.0
    terms = (columns - means) / spreads
    gram, toward = (
        terms.T @ (terms * weights[:, None]),
        (weights * (truth[rows] - level)) @ terms / unit,
    )
    shares = (goal.rate_segments @ goal.membership[:, rows]) * weights
    shares /= shares.sum(axis=1, keepdims=True).clip(1e-300)
    group_terms, (first, second) = shares @ terms * unit, goal.pairs.T

    def surplus(x: Array) -> tuple[float, Array]:
        slack = aim.slack(level + group_terms @ x[:-1], variances, goal.pairs, goal.standard)
        safety, pulls = aim.joint(slack.z)
        slopes = (pulls * slack.by_first) @ group_terms[first] + (
            pulls * slack.by_second
        ) @ group_terms[second]
        return (safety - goal.aim) / 100 + x[-1], np.append(slopes / 100, 1)

    def cost(x: Array) -> tuple[float, Array]:
        own = x[:-1]
        return own @ gram @ own - 2 * toward @ own + _PRICE * x[-1], np.append(
            2 * (gram @ own - toward), _PRICE
        )

    unchanged = spreads[0] / unit
    x = np.concatenate([[unchanged], np.zeros(len(gram))])
    for _ in range(_PASSES):
        shifted = terms @ x[:-1] * unit
        variances = (shares @ shifted**2 - (shares @ shifted) ** 2).clip(0) / goal.rate_sizes
        x[-1] = max(0, x[-1] - surplus(x)[0])
        x = minimize(
            cost,
            x,
            jac=True,
            method="SLSQP",
            bounds=[tuple(unchanged * s for s in _SCALES), *[(-3, 3)] * (len(gram) - 1), (0, None)],
            constraints={
                "type": "ineq",
                "fun": lambda x: surplus(x)[0],
                "jac": lambda x: surplus(x)[1],
            },
            options={"ftol": 1e-9},
        ).x
    plain = x[:-1] * unit / spreads
    return Shift(float(plain[0]), plain[1:, None], np.array([level - plain @ means]))
