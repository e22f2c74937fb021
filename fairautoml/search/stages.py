"""The search, stage by stage: the families, what the mitigations share, then the variants."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from fairautoml.base.errors import FairAutoMLError
from fairautoml.mitigation.base import Job, Mitigation, Twin
from fairautoml.search.candidates import (
    Candidate,
    at_strength_zero,
    fit_family,
    mitigate,
    variant_name,
)
from fairautoml.search.record import Absence
from fairautoml.search.workers import Unfinished, Workers, attempt
from fairautoml.training.context import Context
from fairautoml.training.families.base import Family

# Called with the share of the search that is done, and what is under way.
Progress = Callable[[float, str], None]


class Search:
    def __init__(self, context: Context, workers: Workers, progress: Progress) -> None:
        self.context, self._workers, self._progress = context, workers, progress
        self._done = 0.0
        self.candidates: list[Candidate] = []
        self.absent: list[Absence] = []
        self.prepared: dict[str, list[Any]] = {}  # by mitigation

    def run(self, families: list[Family], mitigations: list[Mitigation]) -> None:
        twins = self._fit_families(families, share=0.35 if mitigations else 0.95)
        needy = [
            (each.record.name, each.as_twin)
            for each in twins
            if each.as_twin and not each.reached_aim
        ]
        self.candidates += [
            at_strength_zero(t, m) for t in twins if t.reached_aim for m in mitigations
        ]
        if not needy:
            return
        usable = self._prepare(mitigations, needy[0][1])
        self._mitigate([m for m in usable if not m.refits], needy, "Correcting scores", 0.1)
        self._mitigate([m for m in usable if m.refits], needy, "Refitting with mitigation", 0.35)

    def run_jobs(self, jobs: list[Job], stage: str, share: float) -> list[Any]:
        results: list[Any] = []
        if not jobs:
            return results
        self._progress(self._done, stage)
        for result in self._workers(jobs):
            results.append(result)
            self._progress(self._done + share * len(results) / len(jobs), stage)
        self._done += share
        return results

    def _fit_families(self, families: list[Family], share: float) -> list[Candidate]:
        """Returns each family's best, lowest loss first."""
        jobs: list[Job] = [partial(fit_family, family=family) for family in families]
        results = self.run_jobs(jobs, "Fitting model families", share)
        if all(isinstance(result, Unfinished) for result in results):
            self._fit_one_late(families, results)
        twins = []
        for family, result in zip(families, results, strict=True):
            if isinstance(result, Unfinished):
                self.absent.append(Absence(family.name, result.kind, result.reason))
                continue
            finalists, dropped = result
            self.candidates += finalists
            self.absent += dropped
            twins.append(min(finalists, key=lambda each: each.record.loss))
        if not twins:
            raise FairAutoMLError(
                f"Every model family failed. {families[0].name}: {results[0].reason}. "
                "Check the columns for unusual values."
            )
        return sorted(twins, key=lambda each: each.record.loss)

    def _fit_one_late(self, families: list[Family], results: list[Any]) -> None:
        """However short the time limit, a run ends with a model."""
        training = replace(self.context.training, deadline=None)
        unhurried = replace(self.context, training=training, screening=training)
        for place, family in enumerate(families):
            if results[place].kind == "skipped":
                results[place] = attempt(partial(fit_family, family=family, settings=1), unhurried)
                if not isinstance(results[place], Unfinished):
                    return

    def _prepare(self, mitigations: list[Mitigation], leader: Twin) -> list[Mitigation]:
        planned: dict[str, list[Job]] = {}
        for mitigation in mitigations:
            if obstacle := mitigation.obstacle(self.context):
                self.absent.append(Absence(mitigation.name, "skipped", obstacle))
            else:
                planned[mitigation.name] = mitigation.preparations(self.context, leader)
        jobs = [job for own in planned.values() for job in own]
        results = iter(self.run_jobs(jobs, "Preparing mitigations", 0.15))
        for name, own in planned.items():
            prepared = list(islice(results, len(own)))
            if unfinished := next(
                (each for each in prepared if isinstance(each, Unfinished)), None
            ):
                self.absent.append(Absence(name, unfinished.kind, unfinished.reason))
            else:
                self.prepared[name] = prepared
        return [mitigation for mitigation in mitigations if mitigation.name in self.prepared]

    def _mitigate(
        self, mitigations: list[Mitigation], twins: list[tuple[str, Twin]], stage: str, share: float
    ) -> None:
        to_beat = min(
            (each.record.loss for each in self.candidates if each.is_safe), default=math.inf
        )
        pairs = [(name, twin, mitigation) for name, twin in twins for mitigation in mitigations]
        jobs: list[Job] = [
            partial(
                mitigate,
                mitigation=m,
                name=name,
                twin=twin,
                prepared=self.prepared[m.name],
                to_beat=to_beat,
            )
            for name, twin, m in pairs
        ]
        for (name, _, mitigation), result in zip(
            pairs, self.run_jobs(jobs, stage, share), strict=True
        ):
            if isinstance(result, Unfinished):
                self.absent.append(
                    Absence(variant_name(name, mitigation), result.kind, result.reason)
                )
            elif mitigation.refits and _only_scrapes_past(result, to_beat):
                figures = result.record.assessment
                reason = (
                    f"its fairest setting only scrapes past the bar ({figures.fairness:.3f}, "
                    f"at loss {figures.loss:.4g}), and would displace a model that reaches the aim"
                )
                self.absent.append(Absence(result.record.name, "dropped", reason))
            else:
                self.candidates.append(result)


def _only_scrapes_past(variant: Candidate, to_beat: float) -> bool:
    """Like any setting short of the aim, it would win on loss and then often miss on new rows."""
    record = variant.record
    return record.status.meets and not variant.is_safe and record.loss < to_beat < math.inf
