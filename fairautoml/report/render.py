"""Fill the templates."""

from functools import cache
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from fairautoml import __version__, formats
from fairautoml.atomic import replacing
from fairautoml.errors import FairAutoMLError
from fairautoml.figures.record import RunRecord
from fairautoml.report import charts, group_charts, model_charts, run_charts, tables
from fairautoml.verdict import judge

if TYPE_CHECKING:
    from fairautoml.auditing import Audit

_TEMPLATES = resources.files("fairautoml.templates")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(_TEMPLATES)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        optimized=False,  # folding constants takes longer than it saves
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "version": __version__,
        "formats": formats,
        "tables": tables,
        "charts": charts,
        "group_charts": group_charts,
        "model_charts": model_charts,
        "run_charts": run_charts,
        "asset": lambda name: Markup((_TEMPLATES / name).read_text(encoding="utf-8")),
        "plotly_js": lambda: Markup(get_plotlyjs()),
    }
    environment.filters |= {
        "thousands": "{:,}".format,
        "percent": formats.percent,
        "sort_key": lambda value: "" if value is None else value,
        "breakable": lambda name: escape(name).replace("__", Markup("__<wbr>")),
    }
    return environment


def render_run(run: RunRecord) -> str:
    verdicts = {model.name: judge(run, model) for model in run.models}
    return _environment().get_template("run.html").render(run=run, verdicts=verdicts)


def render_audit(audit: "Audit") -> str:
    return _environment().get_template("audit.html").render(audit=audit)


def write_report(path: Path, page: str) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise FairAutoMLError(f"A report's name must end in .html, got {path}.")
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")
    return path
