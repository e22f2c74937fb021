"""The search, stage by stage: the families, what the mitigations share, then the variants."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from fairautoml.base.atomic import stop_if_interrupted
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.options import Options
from fairautoml.mitigation.base import Job, Mitigation, Twin
from fairautoml.search.candidates import (
    Candidate,
    at_strength_zero,
    fit_family,
    mitigate,
    variant_name,
)
from fairautoml.search.choice import is_preferred
from fairautoml.search.record import Absence
from fairautoml.search.workers import Unfinished, Workers, attempt
from fairautoml.training.context import Context
from fairautoml.training.families.base import Family

# Called with the share of the search that is done, and what is under way.
Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Variant:
    twin_name: str
    twin: Twin
    mitigation: Mitigation

    @property
    def name(self) -> str:
        return variant_name(self.twin_name, self.mitigation)

    def make(
        self, context: Context, prepared: list[Any], to_beat: float, keeps_share: bool
    ) -> Candidate:
        context = replace(context, rule=replace(context.rule, keeps_share=keeps_share))
        return mitigate(context, self.mitigation, self.twin_name, self.twin, prepared, to_beat)


class Search:
    def __init__(
        self, context: Context, options: Options, workers: Workers, progress: Progress
    ) -> None:
        self._options, self.is_share_lifted = options, False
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
        variants = [Variant(name, twin, each) for name, twin in needy for each in usable]
        cheap = [each for each in variants if not each.mitigation.refits]
        self.candidates += self._mitigate(cheap, "Correcting scores", 0.1)
        costly = [each for each in variants if each.mitigation.refits]
        self.candidates += self._mitigate(costly, "Refitting with mitigation", 0.35)
        if not self._has_passing(self.candidates):
            self._lift_share(variants)

    def _has_passing(self, candidates: list[Candidate]) -> bool:
        return any(each.record.status.passes(self._options.strict) for each in candidates)

    def _lift_share(self, variants: list[Variant]) -> None:
        """Let mitigations select more or fewer people, if that alone gives a model that passes."""
        held_back = {each.record.name for each in self.candidates if each.is_held_back}
        again = [each for each in variants if each.name in held_back]
        freed = self._mitigate(again, "Trying other shares", 0, keeps_share=False)
        if self._has_passing(freed):
            by_name = {each.record.name: each for each in freed}
            self.candidates = [by_name.get(each.record.name, each) for each in self.candidates]
            self.is_share_lifted = True

    def run_jobs(self, jobs: list[Job], stage: str, share: float) -> list[Any]:
        results: list[Any] = []
        if not jobs:
            return results
        self._progress(self._done, stage)
        for result in self._workers(jobs):
            stop_if_interrupted()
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
            if obstacle := mitigation.obstacle(self.context, leader):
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
        self, variants: list[Variant], stage: str, share: float, keeps_share: bool = True
    ) -> list[Candidate]:
        records = [each.record for each in self.candidates]
        to_beat = min(
            (each.loss for each in records if is_preferred(each.status, self._options)),
            default=math.inf,
        )
        jobs: list[Job] = [
            partial(
                each.make,
                prepared=self.prepared[each.mitigation.name],
                to_beat=to_beat,
                keeps_share=keeps_share,
            )
            for each in variants
        ]
        made = []
        for variant, result in zip(variants, self.run_jobs(jobs, stage, share), strict=True):
            if not isinstance(result, Unfinished):
                made.append(result)
            elif keeps_share:  # otherwise its first form is on the leaderboard
                self.absent.append(Absence(variant.name, result.kind, result.reason))
        return made
