"""The commands and their options. Each imports its work late, so that `--help` is instant."""

import gc
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from fairautoml import __version__
from fairautoml.base.atomic import interrupted
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.options import COLUMNS, OPTIONS, parse_options
from fairautoml.cli.console import fail
from fairautoml.cli.flags import Grouped, with_options

BAD_INPUT, NOT_FAIR, INTERRUPTED = 2, 3, 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_AUDIT_OPTIONS = (
    *("metric", "threshold", "underprivileged", "reference", "favourable", "intersect", "bands"),
    *("min_group", "positive", "select_rate", "cutoff", "task", "categorical"),
)
_OUTPUT = "Output"
_TABLE = "CSV, TSV (also gzipped), a workbook, Parquet, Stata or SAS."

Sensitive = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="An attribute to protect. Repeatable; all must pass."),
]
ModelName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A model on the leaderboard. [default: the best]")
]
Person = Annotated[
    str | None,
    typer.Option(
        "--id",
        metavar="COLUMN",
        help="Who each row is about, if people have several.",
        rich_help_panel=COLUMNS,
    ),
]
Weight = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Survey or exposure weights.", rich_help_panel=COLUMNS),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Of a text file, as in cp1250. [default: detected]",
        rich_help_panel=COLUMNS,
    ),
]
OpenReport = Annotated[
    bool, typer.Option("--open", help="Open the report in a browser.", rich_help_panel=_OUTPUT)
]
RequireFair = Annotated[
    bool,
    typer.Option(
        "--require-fair", help="Exit 3 unless the result is fair.", rich_help_panel=_OUTPUT
    ),
]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fairautoml {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """AutoML for tables about people: the most accurate model that is fair on new rows."""


@app.command(cls=Grouped)
@with_options(OPTIONS, after="sensitive")
def train(
    data: Annotated[
        Path | None, typer.Argument(help=f"{_TABLE} [default: the bundled sample]")
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="What to predict. [default: the last column]"),
    ] = None,
    sensitive: Sensitive = None,
    person: Person = None,
    weight: Weight = None,
    test: Annotated[
        Path | None,
        typer.Option(
            help="Later or outside rows. A miss on them is a miss.", rich_help_panel=COLUMNS
        ),
    ] = None,
    encoding: Encoding = None,
    require_fair: RequireFair = False,
    output: Annotated[
        Path | None, typer.Option(help="The run folder. [default: a new one here]")
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite", help="Replace an earlier run at --output.", rich_help_panel=_OUTPUT
        ),
    ] = False,
    open_report: OpenReport = False,
    **given: Any,
) -> None:
    """Search for the best fair model, and write its report."""
    started = time.time()
    with _user_errors():
        options = parse_options(**given)
        if require_fair and not sensitive:
            raise FairAutoMLError("--require-fair needs an attribute to judge. Add --sensitive.")
        from fairautoml.cli.training import Request, run_training

        request = Request(
            data,
            target,
            sensitive or [],
            person,
            weight,
            test,
            encoding,
            output,
            overwrite,
            started,
        )
        report, is_fair = run_training(request, options)
    _finish(report, open_report, failed=require_fair and not is_fair)


@app.command(cls=Grouped)
@with_options(["jobs"], after="encoding")
def predict(
    run: Annotated[Path, typer.Argument(help="A run folder or a model file.")],
    data: Annotated[Path, typer.Argument(help=_TABLE)],
    output: Annotated[
        Path | None, typer.Option(help="Its ending sets the format. [default: a new scored.csv]")
    ] = None,
    model: ModelName = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add up to four reasons for each row's decision.")
    ] = False,
    encoding: Encoding = None,
    **given: Any,
) -> None:
    """Write the input's rows with a model's predictions added."""
    with _user_errors():
        from fairautoml.cli.deploying import run_prediction
        from fairautoml.model.model_file import load

        run_prediction(load(run, model, given["jobs"]), data, encoding, output, explain)


@app.command(cls=Grouped)
def export(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    output: Annotated[
        Path | None, typer.Option(help="A model file, or an .onnx file. [default: a new model.zip]")
    ] = None,
    model: ModelName = None,
) -> None:
    """Save one model of a run as a file to deploy."""
    with _user_errors():
        from fairautoml.cli.deploying import run_export

        run_export(run, output, model)


@app.command(cls=Grouped)
@with_options(_AUDIT_OPTIONS, after="sensitive")
def audit(
    data: Annotated[Path, typer.Argument(help=_TABLE)],
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What really happened, if that is known.")
    ] = None,
    prediction: Annotated[
        str, typer.Option(metavar="COLUMN", help="The model's answers.")
    ] = "prediction",
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN",
            help="A run or model file that scores the rows, and says what fair means.",
        ),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Give the figure for each month, year or value."),
    ] = None,
    sensitive: Sensitive = None,
    person: Person = None,
    weight: Weight = None,
    encoding: Encoding = None,
    require_fair: RequireFair = False,
    output: Annotated[
        Path | None,
        typer.Option(
            help="An .html file, or a folder for report and JSON. [default: a new folder]"
        ),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace an earlier report.", rich_help_panel=_OUTPUT),
    ] = False,
    open_report: OpenReport = False,
    **given: Any,
) -> None:
    """Measure the fairness of any model's predictions."""
    with _user_errors():
        from fairautoml import auditing
        from fairautoml.cli.auditing import present_audit

        result = auditing.audit(
            data,
            prediction=prediction,
            target=target,
            sensitive_features=sensitive,
            groups=person,
            sample_weight=weight,
            model=model,
            by=by,
            encoding=encoding,
            **given,
        )
        report = present_audit(result, output, overwrite)
    _finish(report, open_report, failed=require_fair and not result.fair)


@contextmanager
def _user_errors() -> Iterator[None]:
    try:
        yield
    except FairAutoMLError as error:
        fail(error.with_flags)
        raise typer.Exit(BAD_INPUT) from None
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        fail(
            f"{error.strerror or error}{place}. Check the path, its permissions and the free space."
        )
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        fail("Interrupted. Earlier output is unchanged.")
        sys.stdout.flush()
        # A learner may still be running on another thread, and would crash a normal exit.
        os._exit(INTERRUPTED)


def _finish(report: Path, open_report: bool, failed: bool) -> None:
    if open_report:
        typer.launch(report.resolve().as_uri())
    if failed:
        raise typer.Exit(NOT_FAIR)


def _interrupt(*_: object) -> None:
    interrupted.set()
    raise KeyboardInterrupt


def _report_unraisable(lost: Any) -> None:
    if lost.exc_type is not KeyboardInterrupt:  # that one is noted, and raised again
        sys.__unraisablehook__(lost)


def main() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _interrupt)
    sys.unraisablehook = _report_unraisable
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    # Imports and reading make millions of lasting objects; sweeping them again and again is slow.
    gc.set_threshold(1_000_000)
    try:
        app(prog_name="fairautoml")
    finally:
        gc.freeze()  # spares a last sweep of them at exit
