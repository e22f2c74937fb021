"""Fill the templates."""

from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from fairautoml import __version__
from fairautoml.base.atomic import replacing
from fairautoml.base.bundled import TEMPLATES
from fairautoml.base.errors import FairAutoMLError
from fairautoml.report import charts, formats, group_charts, model_charts, run_charts, tables
from fairautoml.report.audit_record import AuditRecord
from fairautoml.report.run import Run
from fairautoml.report.verdict.of_test import has_fallen


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(TEMPLATES)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        optimized=False,  # folding constants takes longer than it saves
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "version": __version__,
        "formats": formats,
        "has_fallen": has_fallen,
        "tables": tables,
        "charts": charts,
        "group_charts": group_charts,
        "model_charts": model_charts,
        "run_charts": run_charts,
        "asset": lambda name: Markup((TEMPLATES / name).read_text(encoding="utf-8")),
        "plotly_js": lambda: Markup(get_plotlyjs()),
    }
    environment.filters |= {
        "thousands": "{:,}".format,
        "percent": formats.percent,
        "sort_key": lambda value: "" if value is None else value,
        "breakable": lambda name: escape(name).replace("__", Markup("__<wbr>")),
    }
    return environment


def render_run(run: Run) -> str:
    return _environment().get_template("run.html").render(run=run.record, verdicts=run.verdicts)


def render_audit(audit: AuditRecord) -> str:
    return _environment().get_template("audit.html").render(audit=audit)


def write_report(path: Path, page: str) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise FairAutoMLError(f"A report's name must end in .html, got {path}.")
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")
    return path
