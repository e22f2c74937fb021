"""The jobs that make candidates: a family's best settings, and their mitigated variants."""

import time
from dataclasses import dataclass, replace
from typing import Any

from fairautoml.base.arrays import Array
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.importance import summarize
from fairautoml.mitigation import aim
from fairautoml.mitigation.base import Mitigation, Twin
from fairautoml.model.predictors.base import Predictor
from fairautoml.search.record import Absence, ModelRecord
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit, Family
from fairautoml.training.validation import shipping


@dataclass(frozen=True)
class Candidate:
    record: ModelRecord
    predictor: Predictor
    scores: Array  # held out
    reached_aim: bool
    as_twin: Twin | None = None

    is_held_back: bool = False


def fit_family(
    context: Context, family: Family, settings: int | None = None
) -> tuple[list[Candidate], list[Absence]]:
    """Try the grid on a stand-in for the table, and cross-fit the best settings on the whole."""
    mode, trial = context.mode, context.screening
    grid = family.grid(context.training, mode)
    grid = grid[: settings or max(2, round(mode.grid_share * len(grid)))]
    tried: list[tuple[float, int, CrossFit, float]] = []
    for number, params in enumerate(grid, 1):
        if tried and trial.is_late:
            break
        started = time.perf_counter()
        fit = family.cross_fit(replace(trial, deadline=None) if tried else trial, params)
        tried.append(
            (trial.loss(trial.scored, fit.scores), number, fit, time.perf_counter() - started)
        )
    tried.sort(key=lambda each: each[:2])
    finalists, losers = tried[: mode.finalists], tried[mode.finalists :]

    candidates: list[Candidate] = []
    for _, number, fit, seconds in finalists:
        if candidates and context.training.is_late:
            break
        params = grid[number - 1]
        if trial is not context.training:
            started = time.perf_counter()
            fit = family.cross_fit(context.training, params)
            seconds = time.perf_counter() - started
        twin = Twin(family, params, fit, fit.predictor.contributions(context.explained))
        candidate = _candidate(
            context, f"{family.name}_{number}", twin, fit, twin.contributions, seconds
        )
        candidates.append(replace(candidate, as_twin=twin))
    dropped = [
        Absence(
            f"{family.name}_{number}",
            "dropped",
            f"trial loss {loss:.4g}, against {tried[0][0]:.4g}",
        )
        for loss, number, _, _ in losers
    ]
    return candidates, dropped


def mitigate(
    context: Context,
    mitigation: Mitigation,
    name: str,
    twin: Twin,
    prepared: list[Any],
    to_beat: float,
) -> Candidate:
    started = time.perf_counter()
    made = mitigation.apply(context, twin, prepared, to_beat)
    seconds = time.perf_counter() - started
    contributions = made.contributions
    if contributions is None:
        contributions = made.fit.predictor.contributions(context.explained)
    candidate = _candidate(
        context, variant_name(name, mitigation), twin, made.fit, contributions, seconds
    )
    record = replace(
        candidate.record,
        mitigation=mitigation.name,
        twin=name,
        strength=made.strength,
        description=made.description,
        details=made.details,
        inference=made.inference,
    )
    return replace(candidate, record=record, is_held_back=made.is_held_back)


def at_strength_zero(twin: Candidate, mitigation: Mitigation) -> Candidate:
    """The variant of a model that needs no mitigation: the weakest setting that reaches the aim."""
    record = replace(
        twin.record,
        name=variant_name(twin.record.name, mitigation),
        mitigation=mitigation.name,
        twin=twin.record.name,
        strength=0.0,
        seconds=0.0,
        description="The twin already reaches the aim, so this is the same model.",
    )
    return replace(twin, record=record, as_twin=None)


def variant_name(twin: str, mitigation: Mitigation) -> str:
    return f"{twin}__{mitigation.name}"


def _candidate(
    context: Context, name: str, twin: Twin, fit: CrossFit, contributions: Array, seconds: float
) -> Candidate:
    assessment = assess(context.outcomes(fit.scores), context.scored_attributes, context.standard)
    record = ModelRecord(
        name=name,
        family=twin.family.name,
        params=twin.params,
        shipping=shipping(twin.family, context.training),
        seconds=seconds,
        cutoff=context.shipped_cutoff(fit),
        assessment=assessment,
        statuses=assessment.statuses(context.standard),
        learning_curve=fit.curve,
        importance=summarize(contributions, context.explained, context.encoder, context.labels),
    )
    surplus = aim.surplus(context.tallies(fit.scores), context.standard)
    reached = aim.is_reached(record.status, surplus)
    return Candidate(record, fit.predictor, fit.scores, reached)
