"""`fairautoml audit`: show an audit in the terminal, and write its report."""

from pathlib import Path

from fairautoml.auditing import Audit
from fairautoml.base.atomic import output_path, replacing
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import quote
from fairautoml.cli.console import say, show_notes, show_table, show_verdict
from fairautoml.metrics.groups import GroupTable
from fairautoml.model import run_folder
from fairautoml.report import tables
from fairautoml.search.record import to_json

_RECORD = "audit.json"
_LEFT_TO_THE_REPORT = ("fnr", "tnr", "base", "stated", "class_accuracy", "mse", "mape", "spearman")


def present_audit(audit: Audit, output: Path | None, overwrite: bool) -> Path:
    with output_path(output, "fairautoml-audit") as path:
        report = _write(audit, path, overwrite)
    show_notes(audit.notes)
    for attribute, status in zip(audit.assessment.attributes, audit.statuses, strict=True):
        for table in attribute.tables:
            _show_groups(attribute.name, table)
        rows = tables.fairness_rows(attribute, audit.standard, status)
        show_table(
            ["metric", "value", "95% interval", "bar"],
            [(r.name, r.value, r.interval, r.bar) for r in rows],
        )
    for table in audit.assessment.intersections:
        _show_groups("Combinations, for information", table)
    if audit.periods:
        names = [attribute.name for attribute in audit.assessment.attributes]
        by_period = [
            [p.name, f"{p.rows:,}", *tables.period_cells(p, audit.standard)] for p in audit.periods
        ]
        show_table(
            [str(audit.by), "rows", *names], by_period, audit.standard.metric.name.capitalize()
        )
    show_verdict(audit.verdict)
    say()
    say(f"Report: {report}", "bold")
    return report


def _write(audit: Audit, output: Path, overwrite: bool) -> Path:
    is_page = output.suffix.lower() in (".html", ".htm")
    report = output if is_page else output / run_folder.REPORT
    if run_folder.belongs_to_a_run(report) or (not is_page and output.is_file()):
        raise FairAutoMLError(f"{output} is in use, and is not an audit. Choose another --output.")
    if report.exists() and not overwrite:
        raise FairAutoMLError(f"{report} exists. Add --overwrite to replace it.")
    audit.report(report)
    if not is_page:
        with replacing(output / _RECORD) as partial:
            partial.write_text(to_json(audit), encoding="utf-8")
    return report


def _show_groups(title: str, table: GroupTable) -> None:

    columns = [name for name in tables.group_columns(table) if name not in _LEFT_TO_THE_REPORT]
    rows = [
        [
            row.name + " (underprivileged)" * row.underprivileged,
            f"{row.samples:,}",
            *(tables.group_cell(row, name) for name in columns),
        ]
        for row in table.rows
    ]
    header = ["group", "samples", *(tables.FIGURE_NAMES[name] for name in columns)]
    show_table(
        header, rows, title if table.label is None else f"{title}: selecting {quote(table.label)}"
    )
    if table.against:
        say(tables.impact_key(table))
    if any(row.unjudged and row.figures for row in table.rows):
        say(f"{tables.THIN} too few people to judge")
