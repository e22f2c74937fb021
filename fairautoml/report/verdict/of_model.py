"""The verdict on one model of a run."""

from fairautoml.base.names import listed, quote, quoted
from fairautoml.base.rates import RMSE
from fairautoml.base.status import Status
from fairautoml.report import formats
from fairautoml.report.verdict.findings import Finding, Verdict, fairness_findings, rows_and_people
from fairautoml.report.verdict.headline import scope_of, with_caveats
from fairautoml.report.verdict.levelling import levelling_down
from fairautoml.report.verdict.of_test import (
    caveats_of_test,
    failure,
    finding_of_test,
    trend_finding,
)
from fairautoml.search.choice import lowest_loss
from fairautoml.search.record import ModelRecord, RunRecord


def judge(run: RunRecord, model: ModelRecord) -> Verdict:
    is_best, figures, status = model.name == run.best, model.assessment, model.status
    passes = status.passes(run.options.strict)
    twin = run.model(model.twin) if model.twin and model.strength else None
    findings = [
        _model_finding(run, model),
        Finding("Not useful", f"It {figures.flaw}.", True) if figures.flaw else None,
        finding_of_test(run, model),
        *fairness_findings(
            figures, run.standard, run.data.labels, twin.assessment if twin else None
        ),
        _price(run, model),
        _borderline(run) if status is Status.BORDERLINE and is_best else None,
        _passed_over(run, model) if is_best else None,
        _share_lifted(run, model, twin) if twin else None,
        _share_missed(run, model),
        *(trend_finding(run, each) for each in run.trends if is_best),
        _inference(run, model),
        *(levelling_down(run, model, twin) if twin else []),
        *(
            _no_fair_model(run)
            if is_best and figures.attributes and not passes and not _is_overturned(model)
            else []
        ),
        _reliance(model) if status is Status.PLAIN else None,
        *(Finding("Possible leak", warning, True) for warning in run.data.warnings),
        _cut_short(run) if is_best else None,
    ]
    headline = with_caveats(
        _claim(run, model), status, figures, run.standard, caveats_of_test(run, model)
    )
    if status is Status.PLAIN:
        headline += " No attribute was named, so fairness was not judged."
    return Verdict(status, headline, [each for each in findings if each])


def _is_overturned(model: ModelRecord) -> bool:
    return model.assessment.status.meets and not model.status.meets


def _claim(run: RunRecord, model: ModelRecord) -> str:
    is_best, name, status = model.name == run.best, model.name, model.status
    scope = scope_of(model.assessment, run.standard)
    if status is Status.PLAIN:
        return f"{name} is {'the' if is_best else 'not the'} best model"
    if model.test and _is_overturned(model):
        return f"{name} is not fair on the test rows: {failure(run, model.test)}"
    claim = {
        Status.FAIR: f"fair {scope}, on rows it was not fitted on",
        Status.BORDERLINE: f"borderline {scope}: it meets the bar, but its interval does not",
        Status.UNFAIR: f"not fair by {run.standard.metric.name}",
    }[status]
    if not is_best:
        return f"{name} is {claim}"
    if status.passes(run.options.strict):
        return f"{name} is the best model, and it is {claim}"
    return f"No fair model was found. {name} has the lowest loss of all, but is {claim}"


def _model_finding(run: RunRecord, model: ModelRecord) -> Finding:
    data, figures = run.data, model.assessment
    text = f"It predicts {quote(data.target)}"
    if model.cutoff is not None:
        text += (
            f"; the positive label is {quote(data.labels[1])}, at a cut-off of {model.cutoff:.3g}"
        )
    text += f". Its {run.loss_name} is {formats.plus_or_minus(model.loss, figures.loss_margin)}"
    if data.labels:
        for name in run.leading_metrics:
            text += f", its {name} {formats.percent(figures.performance.metrics[name])}"
    if run.options.select_rate:
        text += f", selecting {formats.percent(figures.share_selected)}"
    return Finding("Model", f"{text}, on {rows_and_people(figures, 'held-out row')}.")


def _price(run: RunRecord, model: ModelRecord) -> Finding | None:
    plain = run.best_unmitigated
    if not model.status.meets:
        return None
    if model.loss <= plain.loss:
        return Finding("Price of fairness", "None: no unmitigated model has a lower loss.")
    fairness = formats.against(plain.assessment.fairness, run.standard)
    text = (
        f"Against the best unmitigated model, {plain.name} "
        f"({run.standard.metric.name} {fairness}), {run.loss_name} rises from "
        f"{formats.number(plain.loss, 3)} to {formats.number(model.loss, 3)}"
    )
    if plain.loss:
        text += f" ({model.loss / plain.loss - 1:+.1%})"
    if run.data.labels:
        name = run.leading_metrics[0]
        before, after = (each.assessment.performance.metrics[name] for each in (plain, model))
        text += f" and {name} goes from {formats.percent(before)} to {formats.percent(after)}"
    if model.cutoff is not None:
        shares = " to ".join(formats.percent(m.assessment.share_selected) for m in (plain, model))
        text += f". The share given {quote(run.data.labels[1])} goes from {shares}"
    return Finding("Price of fairness", text + ".")


def _with_loss(run: RunRecord, model: ModelRecord) -> str:
    return f"{model.name} ({run.loss_name} {formats.number(model.loss, 3)})"


def _borderline(run: RunRecord) -> Finding:
    safer = lowest_loss(model for model in run.models if model.assessment.status.clears)
    text = "The 95% interval reaches past the bar, so new rows may miss it. "
    if safer:
        text += f"Without --lenient, the choice would be {_with_loss(run, safer)}."
    else:
        text += "No model's whole interval meets it; more rows would help."
    return Finding("Borderline", text, True)


def _passed_over(run: RunRecord, best: ModelRecord) -> Finding | None:
    borderline = lowest_loss(m for m in run.models if m.assessment.status is Status.BORDERLINE)
    if borderline is None or borderline.loss >= best.loss:
        return None
    text = (
        f"{_with_loss(run, borderline)} has a lower loss, but was passed over as borderline; "
        "--lenient would choose it."
    )
    return Finding("Passed over", text)


def _share_lifted(run: RunRecord, model: ModelRecord, twin: ModelRecord) -> Finding | None:
    if not run.is_share_lifted:
        return None
    before, after = (formats.percent(each.assessment.share_selected) for each in (twin, model))
    text = (
        "No variant met the bar while selecting within a quarter of its twin's share, so that "
        f"limit was lifted. This one selects {after}, and its twin {before}."
    )
    return Finding("Share selected", text, True)


def _share_missed(run: RunRecord, model: ModelRecord) -> Finding | None:
    asked, found = run.options.select_rate, model.assessment.share_selected
    if not asked or abs(found - asked) < 0.1 * min(asked, 1 - asked):
        return None
    text = (
        f"It selects {formats.percent(found)}, not {formats.percent(asked)}: it gives many people "
        "one score, and no cut-off parts them."
    )
    return Finding("Share selected", text, True)


def _inference(run: RunRecord, model: ModelRecord) -> Finding | None:
    if model.inference is None:
        return None
    said = "probabilities" if run.data.labels else "predictions"
    others = [each for each in run.models if each.inference is None]
    other = lowest_loss(each for each in others if each.status.clears)
    borderline = lowest_loss(each for each in others if each.status.meets)
    text = (
        f"The score correction infers {quoted(run.data.groups)} from proxies, chiefly "
        f"{quoted(list(model.inference.features)[:2])}, and its {said} are no longer "
        "calibrated within groups. "
    )
    if other:
        text += f"The best fair model without it is {_with_loss(run, other)}."
        if borderline and borderline.loss < other.loss:
            text += f" {_with_loss(run, borderline)} also does without it, but is borderline."
    elif borderline:
        text += f"No model without it is fair; {_with_loss(run, borderline)} is borderline."
    else:
        text += "No model without it is fair."
    return Finding("How it gets there", text, True)


def _no_fair_model(run: RunRecord) -> list[Finding]:
    sign = -1 if run.standard.metric.is_ratio else 1
    useful = [m for m in run.models if m.assessment.fairness is not None and not m.assessment.flaw]
    findings = []
    if useful:
        closest = min(useful, key=lambda model: sign * (model.assessment.fairness or 0))
        value = formats.against(closest.assessment.fairness, run.standard)
        text = f"{_with_loss(run, closest)} came closest: {run.standard.metric.name} {value}."
        findings.append(Finding("Closest", text))
    groups = [g for each in run.data.groups.values() for g in each if g.kind == "group"]
    wanted = min((g for g in groups if g.rows >= run.standard.min_group), key=lambda g: g.rows)
    if RMSE in run.standard.metric.rates:  # more rows help where the errors are largest
        gaps = [
            each.gap
            for each in run.model(run.best).assessment.by_attribute(run.standard)
            if not each.status.meets
        ]
        wanted = next((g for gap in gaps for g in groups if gap and g.name == gap.highest), wanted)
    wider = "" if run.options.mode == "advanced" else ", a wider search with --mode advanced"
    text = (
        f"More rows from {quote(wanted.name)} (now {wanted.rows:,}), further features that "
        f"bear on the outcome{wider}, or another threshold."
    )
    return [*findings, Finding("What to try", text)]


def _reliance(model: ModelRecord) -> Finding:
    leaned_on = quoted(list(model.importance.mean_absolute)[:4])
    text = f"It leans most on {leaned_on}. To protect a group, train again with --sensitive."
    return Finding("Columns", text)


def _cut_short(run: RunRecord) -> Finding | None:
    names: dict[str, list[str]] = {}
    for absence in run.absent:
        if absence.kind != "dropped":
            names.setdefault(f"{absence.kind}: {absence.reason}", []).append(absence.name)
    text = " ".join(f"{listed(own, 4)} {why}." for why, own in names.items())
    return Finding("Left out of the search", text, True) if text else None
