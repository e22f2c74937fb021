"""A finished run: its record, the verdict on each model, and the models that carry them."""

from dataclasses import dataclass
from typing import Any, Self

from fairautoml.base.names import resolve
from fairautoml.base.options import Options
from fairautoml.model.model import Model
from fairautoml.model.predictors.base import Predictor
from fairautoml.report.verdict.findings import Verdict
from fairautoml.report.verdict.of_model import judge
from fairautoml.search.record import RunRecord
from fairautoml.training.problem import Problem


@dataclass(frozen=True)
class Run:
    record: RunRecord
    verdicts: dict[str, Verdict]
    models: dict[str, Model]

    @classmethod
    def of(cls, problem: Problem, record: RunRecord, predictors: dict[str, Predictor]) -> Self:
        verdicts = {model.name: judge(record, model) for model in record.models}
        models = {
            model.name: Model(
                name=model.name,
                target=problem.target,
                inputs=problem.inputs,
                encoder=problem.encoder,
                predictor=predictors[model.name],
                cutoff=model.cutoff,
                fair=model.status.passes(record.options.strict) if problem.attributes else None,
                verdict=verdicts[model.name].sentences,
                judged_by=_judged_by(problem, record.options),
                jobs=record.options.jobs,
            )
            for model in record.models
        }
        return cls(record, verdicts, models)

    @property
    def verdict(self) -> Verdict:
        return self.verdicts[self.record.best]

    def model(self, name: str | None = None) -> Model:
        return self.models[resolve(name or self.record.best, list(self.models), "model")]


def _judged_by(problem: Problem, options: Options) -> dict[str, Any]:
    single, standard = [a for a in problem.attributes if not a.parts], problem.standard
    if not single:
        return {}
    return {
        "sensitive_features": [each.name for each in single],
        "bands": [f"{each.name}={cut!r}" for each in single for cut in each.cuts],
        "categorical": [each.name for each in single if each.is_categorical],
        "underprivileged": [f"{a.name}={group}" for a in single for group in a.underprivileged],
        "reference": [f"{each.name}={each.reference}" for each in single if each.reference],
        "favourable": options.favourable,
        "intersect": options.intersect,
        "metric": standard.metric.key,
        "threshold": standard.threshold,
        "min_group": standard.min_group,
        "groups": problem.role_columns.get("--id"),
        "sample_weight": problem.role_columns.get("--weight"),
    }
