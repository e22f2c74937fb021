"""What a shift of a model's scores costs and how safe it is, with the gradients of both.

With s the twin's score and e the estimates of P(segment | x), the shifted score is

    t = scale · s + weights · e + offset

and a decision is smoothed to d = softmax(t / (width · scale)), so that rates have gradients. Then

    cost   = (logloss(t) + 1.5 · the errors that the twin expects of d) / the base rate's logloss
    rate   = the mean of d over the rate's rows
    z      = (first rate - threshold · second rate) / its spread on a new batch, for each pair
    safety = Φ⁻¹(∏ Φ(z))

and the solver minimizes the cost, subject to safety ≥ aim. For a difference, the top of z is
first - second + threshold. A share selected that leaves its limits adds the square of the excess
to the cost.

Arrays are (classes, rows), in float32 for speed. Class 0 is the reference, whose score is 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.standard import Standard
from fairautoml.metrics.estimates import share_variance
from fairautoml.metrics.scores import baseline_loss, logit
from fairautoml.mitigation import aim
from fairautoml.model.predictors.corrected import Shift

# A value, and a way to get its gradient, which half of the solver's steps do without.
Valued = tuple[float, Callable[[], Array]]

TOLERANCE = 0.12  # in safety, between smoothed decisions and sharp ones
_ERROR_WEIGHT = 1.5  # of the error rate beside the logloss, which alone cares little for decisions
_MAX_PRICE = 0.25  # the most that is paid for one unit of safety, over the base rate's loss
_SHARE_WEIGHT = 30.0
_RIDGE = 1e-4
_USEFUL_TWIN = 3.0  # the safety of beating the commonest label, from which it must be kept


@dataclass(frozen=True)
class Goal:
    """What the shifted decisions must achieve."""

    standard: Standard
    weights: Array  # of the rows, with a mean of 1
    membership: Array  # (segments, rows): who is in each segment
    rate_segments: Array  # (rates, segments): the segments that make up each compared rate's rows
    rate_classes: Array  # the class whose selection each rate counts
    rate_sizes: Array  # effective sample sizes
    pairs: Array
    cutoff: float | None
    shares: tuple[float, float]  # the least and the most to select, of two classes
    aim: float
    drift: Array | None = None  # how each rate of the model that ships will differ

    def is_at_a_limit(self, share: float) -> bool:
        least, most = self.shares
        return 0 < least < most and min(share - least, most - share) < 0.15 * (most - least)

    def rates(self, decisions: Array, rows: Array) -> Array:
        """Each compared rate, from the classes given to `rows`."""
        is_class = decisions[:, None] == np.arange(
            decisions.max(initial=self.rate_classes.max()) + 1
        )
        by_class = self.rate_segments @ (
            self.membership[:, rows] @ (is_class * self.weights[rows, None])
        )
        return by_class[np.arange(len(by_class)), self.rate_classes] / by_class.sum(axis=1).clip(1)


class Objective:
    """A point x holds the whitened weights, then the scale."""

    def __init__(
        self, goal: Goal, scores: Array, segments: Array, truth: Array, rows: Array
    ) -> None:
        self.goal, self.rows = goal, len(truth)
        self.parts = (goal.weights[rows] / goal.weights[rows].sum()).astype(np.float32)  # of a mean
        self.edge = 0.0 if goal.cutoff is None else float(logit(goal.cutoff))
        relative = scores if scores.shape[1] == 1 else scores[:, 1:] - scores[:, :1]
        self.scores = np.ascontiguousarray(relative.T - self.edge, dtype=np.float32)
        self.truth = (truth == np.arange(len(self.scores) + 1)[:, None]).astype(np.float32)
        self.believed = _softmax(self.scores + self.edge)[0]
        self.unit = max(baseline_loss(truth, False, self.parts), 1e-3)

        # Variables are scaled so that the loss's curvature is near 1, as SLSQP first assumes.
        curvature = (self.believed * (1 - self.believed)).mean(axis=0).clip(1e-4) / self.unit
        basis = np.vstack([np.ones(self.rows), segments.T])
        spreads, axes = np.linalg.eigh((basis * curvature) @ basis.T / self.rows)
        self.whitening = (axes / np.sqrt(spreads.clip(0) + 1e-5 * curvature.mean())).T
        self.basis = (self.whitening @ basis).astype(np.float32)
        self.scale_unit = 1 / np.sqrt((self.scores**2 * curvature).mean() + 1e-3)
        self.size = len(self.scores) * len(basis) + 1

        self.membership = goal.membership[:, rows] * (self.parts * self.rows)

        sizes = np.maximum(goal.rate_segments @ self.membership.sum(axis=1), 1)
        self.averaging = goal.rate_segments / sizes[:, None]
        self.rate_classes = np.eye(len(self.truth))[goal.rate_classes]
        self.offsets: Array | float = 0.0
        self._set_usefulness(goal.weights.sum() ** 2 / (goal.weights @ goal.weights))

        # A cut-off says what each kind of error costs. At a set share, errors are no measure.
        worth = 1.0 if goal.cutoff is None else 2 * np.array([[goal.cutoff], [1 - goal.cutoff]])
        worth *= _ERROR_WEIGHT * (goal.shares[0] < goal.shares[1]) / self.unit
        self.error_slopes = self.believed * self.parts * np.float32(-worth)

    def _set_usefulness(self, all_rows: float) -> None:
        """Beating the commonest label is one more test to pass, if the twin clearly does."""
        self.weighted_truth = self.truth * self.parts
        shares, decided = self.weighted_truth.sum(axis=1), _decide(self.scores)
        self.commonest = shares.max()
        differing = max(1 - decided[shares.argmax()].mean(), 1 / all_rows)
        self.gain_spread = aim.SPREAD * np.sqrt(differing / all_rows)
        has_set_share = self.goal.shares[0] == self.goal.shares[1]  # then accuracy is no measure
        self.keeps_useful = (
            not has_set_share and self._gain(decided) > _USEFUL_TWIN * self.gain_spread
        )

    def _gain(self, decided: Array) -> float:
        """Accuracy beyond that of always giving the commonest label."""
        return np.vdot(decided, self.weighted_truth) - self.commonest

    def cost(self, x: Array) -> Valued:
        return self._evaluate(x[:-1])[0]

    def surplus(self, x: Array) -> Valued:
        """Safety beyond the aim, priced in the units of the cost."""
        return self._evaluate(x[:-1])[1]

    def smooth_by(self, smoothing: float) -> None:
        self.width = smoothing * max(float(self.scores.std()), 1.0)
        self._merits: dict[bytes, float] = {}
        self._latest: dict[bytes, tuple[Valued, Valued]] = {}
        self.share_offset = float(
            (_decide(self.scores) - self._smoothed(1, self.scores))[1] @ self.parts
        )

    def best_point(self) -> Array:
        """The best point met on the way: SLSQP may end on a worse one."""
        return np.frombuffer(min(self._merits, key=self._merits.__getitem__))

    def allow_for_smoothing(self, x: Array) -> None:
        scale, shifted = self._shifted(x)
        rounding = _decide(shifted) - self._smoothed(scale, shifted)
        self.offsets, self.share_offset = self._rates(rounding), float(rounding[1] @ self.parts)

    def _smoothed(self, scale: float, shifted: Array) -> Array:
        return _softmax(shifted / (self.width * scale))[0]

    def judge_sharply(self, x: Array) -> tuple[float, float]:
        """With sharp decisions: the cost, a missed aim included, and how far the safety moves."""
        (cost, _), (surplus, _) = self._evaluate(x)
        sharp = self._safety(_decide(self._shifted(x)[1]), offsets=0)[0] - self.goal.aim
        return cost + _MAX_PRICE * max(0, -sharp - TOLERANCE), abs(sharp - surplus / _MAX_PRICE)

    def _rates(self, decided: Array) -> Array:
        by_class = self.averaging @ (self.membership @ decided.T)
        return by_class[np.arange(len(by_class)), self.goal.rate_classes]

    def _shifted(self, x: Array) -> tuple[float, Array]:
        scale = float(1 + x[-1] * self.scale_unit)
        weights = x[:-1].reshape(len(self.scores), -1).astype(np.float32)
        return scale, scale * self.scores + np.dot(weights, self.basis)

    def shift(self, x: Array) -> Shift:
        scale = 1 + x[-1] * self.scale_unit
        weights = (x[:-1].reshape(len(self.scores), -1) @ self.whitening).T
        if len(self.scores) > 1:
            weights = np.column_stack([np.zeros(len(weights)), weights])
        return Shift(
            float(scale), np.ascontiguousarray(weights[1:]), weights[0] + (1 - scale) * self.edge
        )

    def _evaluate(self, x: Array) -> tuple[Valued, Valued]:
        if (key := x.tobytes()) not in self._latest:
            self._latest = {key: self._cost_and_surplus(x.copy())}
            (cost, _), (surplus, _) = self._latest[key]
            self._merits[key] = cost + max(0, -surplus)
        return self._latest[key]

    def _cost_and_surplus(self, x: Array) -> tuple[Valued, Valued]:
        scale, shifted = self._shifted(x)
        decided, logits = self._smoothed(scale, shifted), shifted + self.edge
        chances, total = _softmax(logits)
        per_row = self.parts / self.unit
        row_losses = np.log(total) - np.einsum("cr,cr->r", logits, self.truth[1:])
        loss = (row_losses * per_row).sum(dtype=float) + _RIDGE * x @ x
        decision_cost, decision_slopes = self._decision_cost(decided)
        safety, safety_slopes = self._safety(decided, self.offsets)

        def by_scores(slopes: Array) -> Array:
            return np.append(slopes @ self.basis.T, np.vdot(slopes, self.scores) * self.scale_unit)

        def by_decisions(slopes: Array) -> Array:
            inner = slopes[1:] - np.einsum("cr,cr->r", decided, slopes)
            inner *= decided[1:]
            gradient = by_scores(inner)
            gradient[-1] -= np.vdot(inner, shifted) / scale * self.scale_unit
            return gradient / (self.width * scale)

        def cost_gradient() -> Array:
            of_loss = by_scores((chances[1:] - self.truth[1:]) * per_row) + 2 * _RIDGE * x
            return of_loss + by_decisions(decision_slopes())

        return (
            (loss + decision_cost, cost_gradient),
            (
                _MAX_PRICE * (safety - self.goal.aim),
                lambda: _MAX_PRICE * by_decisions(safety_slopes()),
            ),
        )

    def _decision_cost(self, decided: Array) -> Valued:
        """The errors that the twin expects, and the distance from the shares to be selected."""
        least, most = self.goal.shares
        errors = float(np.einsum("cr,cr->r", decided, self.error_slopes).sum(dtype=float))
        share, middle = float(decided[1] @ self.parts) + self.share_offset, (least + most) / 2
        side = min(middle, 1 - middle)
        excess = (share - min(max(share, least), most)) / side

        def slopes() -> Array:
            both = self.error_slopes.copy()
            both[1] += 2 * _SHARE_WEIGHT * excess / side * self.parts
            return both

        return errors + _SHARE_WEIGHT * excess**2, slopes

    def _slack(self, rates: Array) -> aim.Slack:
        rates, sizes = rates.clip(0, 1), self.goal.rate_sizes
        variances, slopes = share_variance(rates, sizes), (1 - 2 * rates) / sizes
        return aim.slack(rates, variances, self.goal.pairs, self.goal.standard, slopes)

    def _safety(self, decided: Array, offsets: Array | float) -> Valued:
        goal, count = self.goal, len(self.goal.rate_sizes)
        rates = self._rates(decided) + offsets
        slack = self._slack(rates)
        if goal.drift is not None:
            # Drift is measured on rows that most folds were fitted on, so it never eases a pair.
            slack = slack.or_if_worse(self._slack(rates + goal.drift))
        useful = self._gain(decided) / self.gain_spread if self.keeps_useful else np.inf
        safety, weights = aim.joint(np.append(slack.z, useful))

        def slopes() -> Array:
            by_rate = np.bincount(goal.pairs[:, 0], weights[:-1] * slack.by_first, count)
            by_rate = by_rate + np.bincount(goal.pairs[:, 1], weights[:-1] * slack.by_second, count)
            by_segment = (self.rate_classes.T * by_rate) @ self.averaging
            by_row = by_segment.astype(np.float32) @ self.membership
            if self.keeps_useful:
                by_row += self.weighted_truth * float(weights[-1] / self.gain_spread)
            return by_row

        return safety, slopes


def _decide(scores: Array) -> Array:
    chances = _softmax(scores)[0]
    return (chances.argmax(axis=0) == np.arange(len(chances))[:, None]).astype(np.float32)


def _softmax(scores: Array) -> tuple[Array, Array]:
    """All classes' probabilities, and the sum of their odds against class 0."""
    odds = np.empty((len(scores) + 1, scores.shape[1]), dtype=np.float32)
    odds[0] = 1
    np.exp(scores.clip(-40, 80, out=odds[1:]), out=odds[1:])
    total = odds.sum(axis=0)
    odds *= 1 / total
    return odds, total
