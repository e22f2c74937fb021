"""A finished run: its record, the verdict on each model, and the models that carry them."""

from dataclasses import dataclass
from typing import Self

from fairautoml.base.names import resolve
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
