"""Whether a mitigation closed a gap mainly by serving a group worse."""

from collections.abc import Iterator

from fairautoml.base.names import quote
from fairautoml.base.rates import SELECTION
from fairautoml.report import formats
from fairautoml.report.verdict.findings import Finding
from fairautoml.search.record import ModelRecord, RunRecord

_NOTICEABLE = 0.005  # a change in a rate, or relative change in an amount, that is more than noise


def levelling_down(run: RunRecord, model: ModelRecord, twin: ModelRecord) -> Iterator[Finding]:
    metric = run.standard.metric
    for now, before in zip(model.assessment.attributes, twin.assessment.attributes, strict=True):
        new, old = (each.fairness[metric.key] for each in (now, before))
        if new.value is None or old.value is None or old.gap is None:
            continue
        if new.value <= old.value if metric.is_ratio else new.value >= old.value:
            continue
        # Beyond two classes no label is the wanted one, so being served well means being right.
        rate, is_multiclass = old.gap.rate, len(run.data.labels) > 2
        key, direction = (
            ("accuracy", 1) if is_multiclass else (rate.key, run.standard.direction(rate, 1))
        )
        figures = {
            name: [
                each.table(old.gap.label).group(name).figures.get(key) or 0
                for each in (before, now)
            ]
            for name in (old.gap.lowest, old.gap.highest)
        }
        gains = {name: direction * (after - earlier) for name, (earlier, after) in figures.items()}
        loser, other = sorted(gains, key=gains.__getitem__)
        unit = 1 if rate.is_share else abs(figures[loser][0])
        if -gains[loser] > max(gains[other], _NOTICEABLE * unit):
            changes = [
                " to ".join(formats.rate(rate, each) for each in figures[name])
                for name in (loser, other)
            ]
            of = "accuracy" if is_multiclass else rate.name
            if len(run.data.labels) == 2:
                of += f" of {run.data.target} = {quote(run.data.labels[1])}"
            text = (
                f"The gap closed mainly by serving {now.name} = {quote(loser)} worse: its {of} "
                f"went from {changes[0]}, and that of {quote(other)} from {changes[1]}."
            )
            if rate == SELECTION and not is_multiclass and run.standard.favourable is None:
                text += " That takes the label to be one that people want."
            yield Finding("Levelling down", text, True)
