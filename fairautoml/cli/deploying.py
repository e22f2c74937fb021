"""`fairautoml predict` and `fairautoml export`."""

from pathlib import Path

from fairautoml.base.atomic import output_path
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import counted
from fairautoml.cli.console import say, show_notes
from fairautoml.model import model_file, run_folder
from fairautoml.model.model import Model
from fairautoml.model.scoring import score_file


def run_prediction(
    model: Model, data: Path, encoding: str | None, named: Path | None, explain: bool
) -> None:
    with output_path(named, "scored", ".csv") as output:
        _check_not_part_of_a_run(output)
        scored = score_file(model, data, encoding, output, explain)
    say(f"Wrote {counted(scored.rows, 'prediction')} from {model.name} to {output}.")
    show_notes(scored.notes, most=len(scored.notes))
    _warn_if_unfair(model)


def run_export(run: Path, named: Path | None, name: str | None) -> None:
    model = model_file.load(run, name)
    with output_path(named, "model", ".zip") as output:
        _check_not_part_of_a_run(output)
        model_file.export(model, output)
    say(f"Wrote {model.name} to {output}.")
    _warn_if_unfair(model)


def _check_not_part_of_a_run(output: Path) -> None:
    if run_folder.belongs_to_a_run(output):
        raise FairAutoMLError(f"{output} is part of a run. Choose another --output.")


def _warn_if_unfair(model: Model) -> None:
    if model.fair is False:
        say(f"Warning: {model.verdict[0]}", "yellow")
