"""One run, from a problem to its record and models. The command line and Python both call this."""

import datetime
import time
from dataclasses import replace
from functools import partial

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.modes import MODES
from fairautoml.base.names import fold, listed, resolve
from fairautoml.base.options import Options
from fairautoml.metrics.assessment import Assessment, assess
from fairautoml.metrics.decisions import Rule
from fairautoml.metrics.importance import Importance, summarize
from fairautoml.metrics.outcomes import Outcomes
from fairautoml.metrics.sweep import sweep
from fairautoml.mitigation.base import Job, Mitigation
from fairautoml.mitigation.registry import MITIGATIONS
from fairautoml.model.model import in_threads
from fairautoml.model.model_file import library_versions
from fairautoml.model.predictors.base import Predictor
from fairautoml.search import overview
from fairautoml.search.blending import BLEND
from fairautoml.search.candidates import Candidate
from fairautoml.search.choice import choose
from fairautoml.search.record import CostCurve, ModelRecord, RunRecord
from fairautoml.search.stages import Progress, Search
from fairautoml.search.workers import Unfinished, start_workers
from fairautoml.training import validation
from fairautoml.training.context import Context
from fairautoml.training.families.base import Family
from fairautoml.training.families.registry import FAMILIES
from fairautoml.training.outside_rows import OutsideRows
from fairautoml.training.problem import Problem

_BEST_EXPLAINED_ROWS = 200


def train(
    problem: Problem,
    options: Options,
    started: float,
    progress: Progress = lambda share, stage: None,
    test: OutsideRows | None = None,
) -> tuple[RunRecord, dict[str, Predictor]]:
    """`started` is the wall-clock time from which the time limit counts."""
    (families, blends), mitigations = _families(options), _mitigations(problem, options)
    context = _context(problem, options, started)
    with start_workers(context, options.jobs, options.scheduler) as workers:
        search = Search(context, options, workers, progress)
        search.run(families, blends, mitigations)
        candidates = {each.record.name: each for each in search.candidates}
        best = candidates[choose([each.record for each in search.candidates], options).name]
        importance, cost_curve = _study(
            search, best, candidates[best.record.twin or best.record.name]
        )
        correlations = overview.correlations([each.scores for each in search.candidates])

    records = {name: each.record for name, each in candidates.items()}
    records[best.record.name] = replace(
        best.record, importance=importance or best.record.importance
    )
    if test:
        records = _tested(records, candidates, best.record.name, test, problem, options.jobs)
    chosen, cutoff_sweep = records[best.record.name], None
    if (cutoff := context.cutoff(best.scores)) is not None:
        outcomes, attributes = context.outcomes(best.scores), context.scored_attributes
        cutoff_sweep = sweep(outcomes, attributes, cutoff, problem.standard, chosen.statuses)
    record = RunRecord(
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        seconds=time.time() - started,
        options=options,
        versions=library_versions(),
        standard=problem.standard,
        data=overview.data_facts(problem, validation.describe(context.training)),
        best=chosen.name,
        models=list(records.values()),
        absent=search.absent,
        correlations=correlations,
        cost_curve=cost_curve,
        sweep=cutoff_sweep,
        trends=overview.trends(context, best.scores),
        is_share_lifted=search.is_share_lifted,
        test_source=test.description if test else None,
        test=chosen.test,
    )
    return record, {name: each.predictor for name, each in candidates.items()}


def _tested(
    records: dict[str, ModelRecord],
    candidates: dict[str, Candidate],
    best: str,
    test: OutsideRows,
    problem: Problem,
    jobs: int | None,
) -> dict[str, ModelRecord]:
    """Every model that would pass is tested, so that none is called fair against the evidence."""
    standard, labels = problem.standard, problem.target.label_names
    found: dict[int, Assessment] = {}  # by predictor, which variants at strength 0 share

    def tested(record: ModelRecord) -> ModelRecord:
        predictor = candidates[record.name].predictor
        if id(predictor) not in found:
            scores = in_threads(predictor.scores, test.X, jobs)
            outcomes = Outcomes.of(test.y, scores, labels, record.cutoff, test.sampling)
            found[id(predictor)] = assess(outcomes, test.attributes, standard)
        figures = found[id(predictor)]
        return replace(record, test=figures, statuses=record.assessment.statuses(standard, figures))

    return {n: tested(r) if n == best or r.status.meets else r for n, r in records.items()}


def _families(options: Options) -> tuple[list[Family], bool]:
    """And whether to blend them. The blend alone needs them all."""
    asked = {resolve(name, [*FAMILIES, BLEND], "family") for name in options.families}
    families = [family for name, family in FAMILIES.items() if name in asked or asked <= {BLEND}]
    return families, BLEND in asked or not asked


def _mitigations(problem: Problem, options: Options) -> list[Mitigation]:
    task = problem.target.task
    suited = [each for each in MITIGATIONS.values() if each.takes(task, problem.standard.metric)]
    if options.mitigations is None:
        usual = MODES[options.mode].mitigations if problem.attributes else ()
        return [each for each in suited if each.name in usual]
    names = [name.lstrip("_") for name in options.mitigations if fold(name) != "none"]
    asked = {resolve(name, [*MITIGATIONS, "none"], "mitigation") for name in names}
    if asked and not problem.attributes:
        raise FairAutoMLError("A mitigation needs an attribute to protect. Add --sensitive.")
    if unsuited := sorted(asked - {each.name for each in suited}):
        raise FairAutoMLError(
            f"{listed(unsuited)} cannot be used for a {task} task with this metric. "
            f"Choose from {listed([each.name for each in suited])}."
        )
    return [each for each in suited if each.name in asked]


def _context(problem: Problem, options: Options, started: float) -> Context:
    mode = MODES[options.mode]
    deadline = None if options.time_limit is None else started + options.time_limit
    training = validation.make_training(problem, mode, options.seed, deadline)
    return Context(
        training=training,
        screening=validation.for_screening(training, mode),
        quick=validation.for_quick_fits(training),
        encoder=problem.encoder,
        attributes=problem.attributes,
        sampling=problem.sampling,
        labels=problem.target.label_names,
        standard=problem.standard,
        rule=Rule.asked(options, problem.y, training.classes, problem.sampling),
        mode=mode,
        explained=training.rows_of_different_people(mode.explained_rows),
    )


def _study(
    search: Search, best: Candidate, twin: Candidate
) -> tuple[Importance | None, CostCurve | None]:
    """What only the winner gets, time allowing: SHAP on more rows, and the cost of fairness."""
    jobs: list[Job] = [partial(_explain, predictor=best.predictor, known=best.contributions)]
    if twin.as_twin and search.prepared:
        name, prepared = next(iter(search.prepared.items()))
        jobs.append(
            partial(
                overview.cost_curve,
                mitigation=MITIGATIONS[name],
                name=twin.record.name,
                twin=twin.as_twin,
                prepared=prepared,
            )
        )
    results = search.run_jobs(jobs, "Explaining the best model", 0.05)
    importance, *curves = [None if isinstance(each, Unfinished) else each for each in results]
    return importance, curves[0] if curves else None


def _explain(context: Context, predictor: Predictor, known: Array) -> Importance:
    """`known` are the contributions for the first rows."""
    rows = context.training.rows_of_different_people(max(_BEST_EXPLAINED_ROWS, len(known)))
    if len(rest := rows[len(known) :]):
        known = np.concatenate([known, predictor.contributions(rest)])
    return summarize(known, rows, context.encoder, context.labels)
