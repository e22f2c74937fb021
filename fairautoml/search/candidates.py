"""The jobs that make candidates: a family's best settings, and their mitigated variants."""

import time
from dataclasses import dataclass, replace
from typing import Any

from fairautoml.base.arrays import Array
from fairautoml.metrics.assessment import assess
from fairautoml.metrics.importance import summarize
from fairautoml.mitigation import aim
from fairautoml.mitigation.base import Mitigation, Rivals, Twin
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
    contributions: Array  # on `Context.explained`
    reached_aim: bool
    as_twin: Twin | None = None
    is_held_back: bool = False


def fit_family(
    context: Context, family: Family, settings: int | None = None
) -> tuple[list[Candidate], list[Absence]]:
    """Try the grid on a stand-in for the table, and cross-fit the best settings on the whole."""
    mode = context.mode
    grid = family.grid(context.training, mode)
    grid = grid[: settings or int(mode.grid_share * len(grid))]
    trial = context.screening if len(grid) > mode.finalists else context.training
    tried: list[tuple[float, int, CrossFit, float]] = []
    for number, params in enumerate(grid, 1):
        if tried and trial.is_late:
            break
        started = time.perf_counter()
        if family.is_screened_lightly and trial is not context.training:
            params = family.lighter(params)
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
        name, how = f"{family.name}_{number}", shipping(family, context.training)
        candidates.append(unmitigated(context, name, family.name, how, twin, seconds))
    dropped = [
        Absence(
            f"{family.name}_{number}",
            "dropped",
            f"trial loss {loss:.4g}, against {tried[0][0]:.4g}",
        )
        for loss, number, _, _ in losers
    ]
    return candidates, dropped


def unmitigated(
    context: Context, name: str, family: str, how: str, twin: Twin, seconds: float
) -> Candidate:
    identity = {"name": name, "family": family, "params": twin.params, "shipping": how}
    return replace(
        _candidate(context, twin.fit, twin.contributions, seconds=seconds, **identity), as_twin=twin
    )


def mitigate(
    context: Context,
    mitigation: Mitigation,
    of: ModelRecord,
    twin: Twin,
    prepared: list[Any],
    rivals: Rivals,
) -> Candidate:
    started = time.perf_counter()
    made = mitigation.apply(context, twin, prepared, rivals)
    seconds, how = time.perf_counter() - started, of.shipping
    if made.params is not None:
        how = (
            f"It was unlikely to win, so it got one quick fit, on {context.quick.size:,} rows at a "
            "time, and was scored on the same held-out rows as the others. To fit it in full, name "
            "only its family and its mitigation, or use --mode intermediate."
        )
    contributions = made.contributions
    if contributions is None:
        contributions = made.fit.predictor.contributions(context.explained)
    candidate = _candidate(
        context,
        made.fit,
        contributions,
        name=variant_name(of.name, mitigation),
        family=of.family,
        params=made.params or twin.params,
        shipping=how,
        seconds=seconds,
        mitigation=mitigation.name,
        twin=of.name,
        strength=made.strength,
        description=made.description,
        details=made.details,
        inference=made.inference,
    )
    return replace(candidate, is_held_back=made.is_held_back)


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
    context: Context, fit: CrossFit, contributions: Array, **described: Any
) -> Candidate:
    assessment = assess(context.outcomes(fit.scores), context.scored_attributes, context.standard)
    record = ModelRecord(
        **described,
        cutoff=context.shipped_cutoff(fit),
        assessment=assessment,
        statuses=assessment.statuses(context.standard),
        learning_curve=fit.curve,
        importance=summarize(contributions, context.explained, context.encoder, context.labels),
    )
    surplus = aim.surplus(context.tallies(fit.scores), context.standard)
    reached = aim.is_reached(record.status, surplus)
    return Candidate(record, fit.predictor, fit.scores, contributions, reached)
