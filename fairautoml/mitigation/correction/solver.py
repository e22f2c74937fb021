"""Find the shift of a model's scores that reaches the aim at the lowest loss.

The shift is linear in the segments' estimates and the same at every score. It cannot pick out the
rows beside the cut-off, so the fairness holds at nearby cut-offs too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize

from fairautoml.base.arrays import Array
from fairautoml.mitigation.correction.amounts import find_amount_shift
from fairautoml.mitigation.correction.objective import TOLERANCE, Goal, Objective, Valued
from fairautoml.model.predictors.corrected import Shift

# The width of a smoothed decision, over the scores' spread, times the cube root of the rows.
# On few rows a narrow one would let the weights fit the noise.
_SMOOTHING = 2.2
_NARROWING = 0.7
_PASSES = 4
_SCALES = (0.6, 1.2)  # a shifted score is overconfident, so it may be scaled down
_REACH = 4.0  # of each whitened weight
# SLSQP starts from a curvature of 1 in every variable. In these units its first steps are short
# enough for the smoothed decisions, and long enough for the payment, which has no curvature.
_COST_UNIT = 0.3
_PAYMENT_UNIT = 5.0


def find_shift(
    goal: Goal, scores: Array, segments: Array, truth: Array, rows: Array, passes: int = _PASSES
) -> Shift:
    """Tune on `rows` alone, for the aim that all the rows warrant."""
    if goal.standard.metric.suits("regression"):
        return find_amount_shift(goal, scores, segments, truth, rows)
    objective = Objective(goal, scores[rows], segments[rows], truth[rows], rows)
    x, found = np.zeros(objective.size), []
    for number in range(passes):
        objective.smooth_by(_SMOOTHING * _NARROWING**number / len(truth) ** (1 / 3))
        if number:
            # Smoothing moves the rates a little. Later passes allow for how much it did.
            objective.allow_for_smoothing(x)
        x = _minimize(objective, x)
        merit, error = objective.judge_sharply(x)
        found.append((merit, number, x))
        if error < TOLERANCE:
            break
    return objective.shift(min(found)[2])


def _minimize(objective: Objective, x: Array) -> Array:
    # One more variable pays for missing the aim, so that there is always a solution.
    start = np.append(x, 0)
    start[-1] = max(0, -objective.surplus(start)[0]) / _PAYMENT_UNIT
    scales = tuple((scale - 1) / objective.scale_unit for scale in _SCALES)

    def with_payment(valued: Callable[[Array], Valued]) -> dict[str, Callable[[Array], Any]]:
        return {
            "fun": lambda x: _COST_UNIT * (valued(x)[0] + _PAYMENT_UNIT * x[-1]),
            "jac": lambda x: _COST_UNIT * np.append(valued(x)[1](), _PAYMENT_UNIT),
        }

    minimize(
        x0=start,
        **with_payment(objective.cost),
        method="SLSQP",
        bounds=[*[(-_REACH, _REACH)] * (objective.size - 1), scales, (0, None)],
        constraints={"type": "ineq", **with_payment(objective.surplus)},
        options={"maxiter": 40, "ftol": 5e-5 * _COST_UNIT},
    )
    return objective.best_point()
