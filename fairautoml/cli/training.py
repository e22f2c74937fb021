"""`fairautoml train`: read, search, write the run, and say what was found."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fairautoml.base.atomic import output_path
from fairautoml.base.bundled import SAMPLE
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted, quote
from fairautoml.base.options import Options
from fairautoml.cli.console import progress_bar, say, show_notes, show_table, show_verdict
from fairautoml.data.files.reading import read_whole
from fairautoml.data.roles import Roles
from fairautoml.model import run_folder
from fairautoml.report import formats
from fairautoml.training.outside_rows import prepare
from fairautoml.training.problem import Problem

if TYPE_CHECKING:
    from fairautoml.report.run import Run
    from fairautoml.search.record import RunRecord

_SHOWN_MODELS = 6


@dataclass(frozen=True)
class Request:
    data: Path | None
    target: str | None
    sensitive: list[str]
    person: str | None
    weight: str | None
    test: Path | None
    encoding: str | None
    output: Path | None
    overwrite: bool
    started: float


def run_training(request: Request, options: Options) -> tuple[Path, bool]:
    """Returns the report's path, and whether a fair model was found."""
    with output_path(request.output, "fairautoml-run") as folder:
        run_folder.check_destination(folder, request.overwrite)
        run_folder.check_writable(folder)
        run = _train_into(folder, request, options)
    _show_leaderboard(run.record)
    show_verdict(run.verdict)
    report, typed = folder / run_folder.REPORT, shlex.quote(str(folder))
    say()
    say(f"Report: {report}", "bold")
    say("Next:")
    say(f"  fairautoml predict {typed} new.csv --output scored.csv")
    say(f"  fairautoml export {typed} --output model.zip")
    return report, bool(run.model().fair)


def _train_into(folder: Path, request: Request, options: Options) -> "Run":
    roles = _read_roles(request)
    test_table = read_whole(request.test, request.encoding) if request.test else None
    problem, test = prepare(roles, options, test_table)

    # The learners load only now, so that bad input is refused at once.
    from fairautoml.report.run import Run
    from fairautoml.report.run_files import write_run
    from fairautoml.search import engine

    _introduce(problem, options, target_was_named=request.target is not None)
    with progress_bar() as progress:
        run = Run.of(problem, *engine.train(problem, options, request.started, progress, test))
        progress(0.99, "Writing the report")
        with run_folder.building(folder, request.overwrite) as partial:
            write_run(run, partial)
    return run


def _read_roles(request: Request) -> Roles:
    path = request.data
    if path is None:
        say("No data file was given, so this run uses the bundled sample: UCI Adult (CC BY 4.0).")
        path = SAMPLE
    table = read_whole(path, request.encoding)
    outcome = table.column(request.target or table.names[-1])
    sensitive = table.columns(request.sensitive)
    if outcome.name in [column.name for column in sensitive]:
        raise FairAutoMLError(
            f"{quote(outcome.name)} cannot be both the target and an attribute. "
            "Name the column to predict with --target."
        )
    features = replace(table, frame=table.frame.drop(columns=outcome.name))
    person, weight = (features.column(n) if n else None for n in (request.person, request.weight))
    return Roles(features, outcome, sensitive, person, weight)


def _introduce(problem: Problem, options: Options, target_was_named: bool) -> None:
    target = problem.target
    rows, features = (
        counted(len(problem.y), "row"),
        counted(len(problem.encoder.features), "feature"),
    )
    if problem.sampling.people is not None:
        rows += f" of {counted(problem.sampling.count(len(problem.y)), 'person')}"
    say(f"Read {rows} and {features}.")
    task = (
        f"{target.task}, {len(target.labels)} classes"
        if target.task == "multiclass"
        else target.task
    )
    if target.task == "binary":
        task += f"; positive label {quote(target.labels[1])}"
    say(f"Target: {quote(target.name)}{'' if target_was_named else ', the last column'} ({task}).")
    if target.task == "binary" and options.positive is None and options.favourable is None:
        say(f"  To count {quote(target.labels[0])} as selected instead, pass it as --positive.")
    is_numeric = all(re.fullmatch(r"-?[\d.,]+", name) for name in target.label_names)
    if target.task == "multiclass" and is_numeric and options.task is None:
        say("  Its values are numbers. To predict a number instead, pass --task regression.")
    if problem.attributes:
        say(f"Fair means: {problem.standard.metric.name} {problem.standard.bar}.")
    show_notes(problem.notes)
    for warning in problem.warnings:
        say(f"  Warning: {warning}", "yellow")


def _show_leaderboard(run: "RunRecord") -> None:
    standard, is_judged = run.standard, bool(run.data.groups)
    shown = run.leading_metrics if run.data.labels else ()
    header = ["model", run.loss_name, *shown]
    header += [standard.metric.key, "status"] * is_judged
    rows = []
    for model in run.distinct[:_SHOWN_MODELS]:
        figures = model.assessment
        row = [f"{'*' if model.name == run.best else ' '} {model.name}", formats.number(model.loss)]
        row += [formats.percent(figures.performance.metrics[name]) for name in shown]
        if is_judged:
            row += [formats.against(figures.fairness, standard), model.status.word]
        rows.append(row)
    show_table(header, rows, f"The top {len(rows)} of {counted(len(run.models), 'model')} (* best)")
