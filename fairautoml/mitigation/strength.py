"""Mitigations that refit the model, and the search for how strongly to apply them.

A pilot finds the strength once, by quick fits of the leading family. A variant that cannot win gets
one quick fit at that strength. Any other is fitted in full, and moves on while it is not yet fair,
or while a move could change the winner.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.rates import TASKS
from fairautoml.base.standard import Metric
from fairautoml.metrics.fairness import measure, overall_status
from fairautoml.mitigation import aim
from fairautoml.mitigation.base import Job, Mitigated, Rivals, Twin
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit

_TOO_SAFE = 0.7  # past the aim: a weaker setting would do, at less loss
_PILOT_TRIES = 3
_WITHIN_REACH = 1.25  # of the aim: further off, a fit is borderline at best
_LEAST_GAIN = 0.1  # in safety, from a greater strength

_MAX_TRIES = 7
_QUICK_TRIES = 2  # a quick fit may select another share than its twin at any strength
_GAIN_WORTH_A_FIT = 0.003
_PATH_STEPS = (0.4, 0.8, 1.4)


@dataclass(frozen=True)
class Trial:
    strength: float
    fit: CrossFit
    loss: float
    is_useful: bool
    keeps_share: bool
    is_fair: bool
    reached: bool
    surplus: float  # safety beyond the aim
    progress: float  # the same for the twin's own gaps alone, so it rises on even past parity

    @property
    def rank(self) -> tuple[float, ...]:
        """Lowest first: the cheapest that reached the aim, else the fairest that is useful."""
        merit = self.loss if self.reached else -self.surplus
        return not self.keeps_share, not self.reached, not self.is_useful, merit


@dataclass(frozen=True)
class Pilot:
    plan: Any
    strength: float
    reached: bool
    is_fair: bool
    surplus: float
    rank: tuple[float, ...]

    def gives_hope(self, rivals: Rivals) -> bool:
        """Whether a full fit at its strength might match its rivals' fairness."""
        if math.isinf(rivals.to_beat):
            return self.is_fair or (rivals.price is None and math.isinf(rivals.best))
        return self.is_fair and self.surplus > -_WITHIN_REACH


class RefittingMitigation(ABC):
    name: str
    tasks: tuple[str, ...] = TASKS
    refits = True
    variants: tuple[str, ...] = ("",)  # ways to do it, of which the pilot keeps the best
    first_strength: float
    max_strength: float

    def takes(self, task: str, metric: Metric) -> bool:
        return task in self.tasks

    def plan(self, context: Context, variant: str) -> Any:
        """What all families and strengths share."""
        return None

    @abstractmethod
    def refit(self, context: Context, twin: Twin, plan: Any) -> Callable[[float], CrossFit]:
        """A function that cross-fits the twin's settings at a given strength."""

    @abstractmethod
    def describe(self, context: Context, plan: Any, strength: float) -> tuple[str, dict[str, Any]]:
        """A sentence for the model's page, and the facts in it."""

    def obstacle(self, context: Context, leader: Twin) -> str | None:
        return None

    def preparations(self, context: Context, leader: Twin) -> list[Job]:
        return [partial(self._pilot, leader=leader, variant=each) for each in self.variants]

    def apply(self, context: Context, twin: Twin, prepared: list[Any], rivals: Rivals) -> Mitigated:
        pilot, to_beat = min(prepared, key=lambda each: each.rank), rivals.to_beat
        own = context.training.loss(context.training.scored, twin.fit.scores)
        # The best twin's variant need not win: it shows what fairness costs without the correction.
        has_hope = pilot.gives_hope(rivals) and rivals.could_be_beaten_by(own)
        is_full = context.mode.tunes_losers or has_hope
        if not is_full:
            context, twin = replace(context, training=context.quick), twin.lighter()

        def is_worth_a_try(last: Trial, expected_loss: float, tried: int) -> bool:
            could_win = last.is_fair and expected_loss < to_beat * (1 - _GAIN_WORTH_A_FIT)
            is_short = not (
                last.reached if context.mode.tunes_losers or math.isinf(to_beat) else last.is_fair
            )
            could_do_better = is_short and (pilot.reached or math.isinf(to_beat))
            return is_full and tried < context.mode.tries and (could_win or could_do_better)

        # The pilot kept to the limit on the share selected, so without it says too little.
        first = max(pilot.strength, 0 if context.rule.keeps_share else self.first_strength)
        most = _MAX_TRIES if is_full else _QUICK_TRIES
        trials = self._search(context, twin, pilot.plan, first, is_worth_a_try, most)
        found = min(trials, key=lambda each: each.rank)
        return Mitigated(
            found.fit,
            found.strength,
            *self.describe(context, pilot.plan, found.strength),
            params=None if is_full or not found.strength else twin.params,
            is_held_back=not all(each.keeps_share for each in trials),
        )

    def cost_path(self, context: Context, twin: Twin, prepared: list[Any]) -> list[Array]:
        pilot = min(prepared, key=lambda each: each.rank)
        if twin.family is None:
            return []
        refit = self.refit(context, twin, pilot.plan)
        strengths = {min(step * pilot.strength, self.max_strength) for step in _PATH_STEPS}
        return [refit(strength).scores for strength in sorted(strengths)]

    def _pilot(self, context: Context, leader: Twin, variant: str) -> Pilot:
        plan = self.plan(context, variant)
        context, leader = replace(context, training=context.quick), leader.lighter()
        quick = context.training
        unmitigated = quick.memo.get_or_make(("pilots' start",), partial(leader.refitted, quick))
        leader = replace(leader, fit=unmitigated)
        trials = self._search(
            context,
            leader,
            plan,
            self.first_strength,
            lambda last, loss, tried: tried < _PILOT_TRIES,
        )
        found = min(trials, key=lambda each: each.rank)
        found = found if found.strength else trials[-2]  # the weakest, if all were too strong
        return Pilot(plan, found.strength, found.reached, found.is_fair, found.surplus, found.rank)

    def _search(
        self,
        context: Context,
        twin: Twin,
        plan: Any,
        strength: float,
        is_worth_a_try: Callable[[Trial, float, int], bool],
        most: int = _MAX_TRIES,
    ) -> list[Trial]:
        refit, judge = self.refit(context, twin, plan), _judge(context, twin)
        start = weak = judge(0, twin.fit)
        strong, trials = None, []
        for tried in range(1, most + 1):
            trial = judge(strength, refit(strength))
            trials.append(trial)
            if (trial.reached and trial.surplus <= _TOO_SAFE) or context.training.is_late:
                break
            if trial.is_useful and trial.keeps_share and trial.progress < 0:
                weak = trial
            else:
                strong = trial
            strength = round(min(_next_strength(start, weak, strong), self.max_strength), 3)
            # The price of fairness grows about as the square of the strength.
            expected = start.loss + (trial.loss - start.loss) * (strength / trial.strength) ** 2
            is_new = all(abs(strength / each.strength - 1) > 0.02 for each in trials)
            has_none = not any(each.keeps_share for each in trials)
            is_stuck = (
                tried > 1 and strong is None and trial.surplus < trials[-2].surplus + _LEAST_GAIN
            )
            if not is_new or is_stuck or not (has_none or is_worth_a_try(trial, expected, tried)):
                break
        return trials if any(each.keeps_share for each in trials) else [*trials, start]


def _judge(context: Context, twin: Twin) -> Callable[[float, CrossFit], Trial]:
    least, most = context.rule.share_limits(context.outcomes(twin.fit.scores).share_selected)
    before = aim.pair_scores(context.tallies(twin.fit.scores), context.standard)
    behind = [
        pair for pair, z in before.items() if z <= before.get((*pair[:-2], pair[-1], pair[-2]), z)
    ]

    def judge(strength: float, fit: CrossFit) -> Trial:
        tallies = context.tallies(fit.scores)
        scores = aim.pair_scores(tallies, context.standard)
        goal, flaw = aim.attainable(tallies, context.standard), tallies[0].outcomes.flaw
        status = overall_status([measure(each, context.standard) for each in tallies], flaw)
        surplus = aim.safety(scores.values()) - goal
        keeps_share = least <= tallies[0].outcomes.share_selected <= most
        return Trial(
            strength,
            fit,
            loss=context.training.loss(context.training.scored, fit.scores),
            is_useful=flaw is None,
            is_fair=status.meets,
            keeps_share=keeps_share,
            reached=keeps_share and aim.is_reached(status, surplus),
            surplus=surplus,
            progress=aim.safety(scores[pair] for pair in behind if pair in scores) - goal,
        )

    return judge


def _next_strength(start: Trial, weak: Trial, strong: Trial | None) -> float:
    goal = aim.NEAR_ENOUGH
    if strong is None:
        gained = max(weak.progress - start.progress, 1e-6)
        return weak.strength * float(np.clip((goal - start.progress) / gained, 1.15, 2.5))
    share = 0.5
    if strong.is_useful and strong.keeps_share and strong.progress > weak.progress:
        share = float(
            np.clip((goal - weak.progress) / (strong.progress - weak.progress), 0.15, 0.85)
        )
    return weak.strength + share * (strong.strength - weak.strength)
