"""Print to the terminal. Users' text stays text: no markup is read, no control code is sent."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from fairautoml.base.status import Status

if TYPE_CHECKING:
    from collections.abc import Callable

    from fairautoml.report.verdict.findings import Verdict

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STATUS_STYLES = {
    Status.FAIR: "green",
    Status.BORDERLINE: "yellow",
    Status.UNFAIR: "red",
    Status.PLAIN: "default",
}
_PIPED_WIDTH = 200  # tables keep whole names when the output goes to a file


class _Stream:
    """A reader that has left, as `head` does, or a full disk, must not cost the run."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> None:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def _console(stderr: bool = False) -> Console:
    stream: Any = _Stream(sys.stderr if stderr else sys.stdout)
    width = None if stream.isatty() else _PIPED_WIDTH
    return Console(file=stream, width=width, markup=False, highlight=False, emoji=False)


def _plain(text: str, style: str = "") -> Text:
    visible = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    encoding = sys.stdout.encoding or "utf-8"
    return Text(visible.encode(encoding, "backslashreplace").decode(encoding), style)


def say(text: str = "", style: str = "") -> None:
    _console().print(_plain(text, style), soft_wrap=True)


def fail(message: str) -> None:
    _console(stderr=True).print(Text("Error: ", "bold red") + _plain(message), soft_wrap=True)


def show_notes(notes: Iterable[str], most: int = 25) -> None:
    notes = list(notes)
    for note in notes[:most]:
        say(f"  {note}")
    if len(notes) > most:
        say(f"  The report has {len(notes) - most} more notes on how the data was read.")


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """The first column is a name; the rest are figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(header):
        table.add_column(_plain(name), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_plain, row))
    say()
    if title:
        say(title, "bold")
    _console().print(table)


def show_verdict(verdict: "Verdict") -> None:
    console, is_piped = _console(), not sys.stdout.isatty()
    console.print()
    console.print(
        _plain(verdict.headline, f"bold {_STATUS_STYLES[verdict.status]}"), soft_wrap=is_piped
    )
    for finding in verdict.findings:
        topic = _plain(f"{finding.topic}: ", "bold yellow" if finding.caution else "bold")
        console.print(Text.assemble("- ", topic, _plain(finding.text)), soft_wrap=is_piped)


@contextmanager
def progress_bar() -> Iterator["Callable[[float, str], None]"]:
    """A bar on a terminal; elsewhere, a line for each stage."""
    console = _console()
    columns = (
        TextColumn("{task.description:26}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=1)

        def update(share: float, stage: str) -> None:
            if not console.is_terminal and stage != bar.tasks[0].description:
                say(f"[{share:4.0%}] {stage}")
            bar.update(task, completed=share, description=stage)

        yield update
