"""What the test rows say of a model."""

import math

from fairautoml.base.names import listed, quote
from fairautoml.metrics.assessment import Assessment
from fairautoml.metrics.trend import Trend
from fairautoml.report import formats
from fairautoml.report.verdict.findings import Finding, rows_and_people, stated
from fairautoml.search.record import ModelRecord, RunRecord


def has_fallen(model: ModelRecord) -> bool:
    """Whether the loss on the test rows is clearly worse than the held-out one."""
    held, test = model.assessment, model.test
    if test is None or test.loss is None:
        return False
    return test.loss - model.loss > math.hypot(held.loss_margin or 0, test.loss_margin or 0)


def failure(run: RunRecord, test: Assessment) -> str:
    """Why the test rows overturn a model."""
    figures = zip(test.attributes, test.by_attribute(run.standard), strict=True)
    missed = [(a.name, f) for a, f in figures if f.gap and not f.status.meets]
    if test.flaw:
        return f"there it {test.flaw}"
    name, fairness = missed[0]
    is_close = not any(each.clearly_misses(run.standard) for _, each in missed)
    return (
        f"its {run.standard.metric.name} for {quote(name)} is "
        f"{formats.against(fairness.value, run.standard)} there, which misses the bar"
    ) + ", though within sampling error" * is_close


def caveats_of_test(run: RunRecord, model: ModelRecord) -> list[str]:
    if model.test is None:
        return []
    caveats = [f"its {run.loss_name} is clearly worse on the test rows"] * has_fallen(model)
    if not all(each.gap for each in model.test.by_attribute(run.standard)):
        caveats.append("the test rows are too few to judge")
    return caveats


def finding_of_test(run: RunRecord, model: ModelRecord) -> Finding | None:
    test = model.test
    if test is None:
        return None
    text = (
        f"On {run.test_source} ({rows_and_people(test, 'row')}), scored after the choice, "
        f"{run.loss_name} is {formats.number(test.loss, 3)}, against "
        f"{formats.number(model.loss, 3)} held out{': clearly worse' * has_fallen(model)}."
    )
    if test.flaw:
        text += f" There the model {test.flaw}."
    for attribute, fairness in zip(test.attributes, test.by_attribute(run.standard), strict=True):
        text += f" For {quote(attribute.name)} the {run.standard.metric.name} is "
        text += stated(fairness, run.standard)
        if fairness.gap and not fairness.status.meets:
            is_close = not fairness.clearly_misses(run.standard)
            text += ", which misses the bar" + ", though within sampling error" * is_close
        text += ", which meets the bar." if fairness.status.meets and not test.flaw else "."
        if attribute.not_judged:
            text += f" Not judged: {listed(attribute.not_judged)}."
    return Finding("Test rows", text, has_fallen(model) or any(test.misses(run.standard)))


def trend_finding(run: RunRecord, trend: Trend) -> Finding:
    early, late = (formats.against(each, run.standard) for each in (trend.early, trend.late))
    text = (
        f"Along {quote(trend.column)}, the {run.standard.metric.name} for {quote(trend.attribute)} "
        f"goes from {early} in the first third of the rows to {late} in the last, so later rows "
        "may differ again. To judge the model on the latest, name that column with --time."
    )
    return Finding("Changes over time", text, True)
