"""The search, stage by stage: the families, what the mitigations share, then the variants."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Any

from fairautoml.base.atomic import stop_if_interrupted
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.options import Options
from fairautoml.mitigation.base import Job, Mitigation, Rivals, Twin
from fairautoml.search.blending import BLEND, blend
from fairautoml.search.candidates import (
    Candidate,
    at_strength_zero,
    fit_family,
    mitigate,
    variant_name,
)
from fairautoml.search.choice import choose, is_preferred
from fairautoml.search.record import Absence, ModelRecord
from fairautoml.search.workers import Unfinished, Workers, attempt
from fairautoml.training.context import Context
from fairautoml.training.families.base import Family

# Called with the share of the search that is done, and what is under way.
Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Variant:
    of: ModelRecord
    twin: Twin
    mitigation: Mitigation

    @property
    def name(self) -> str:
        return variant_name(self.of.name, self.mitigation)

    def make(
        self, context: Context, prepared: list[Any], rivals: Rivals, keeps_share: bool
    ) -> Candidate:
        context = replace(context, rule=replace(context.rule, keeps_share=keeps_share))
        return mitigate(context, self.mitigation, self.of, self.twin, prepared, rivals)


class Search:
    def __init__(
        self, context: Context, options: Options, workers: Workers, progress: Progress
    ) -> None:
        self._options, self.is_share_lifted = options, False
        self.context, self._workers, self._progress = context, workers, progress
        self._done = 0.0
        self._leaders: dict[str, Variant] = {}  # by mitigation
        self.candidates: list[Candidate] = []
        self.absent: list[Absence] = []
        self.prepared: dict[str, list[Any]] = {}  # by mitigation

    def run(self, families: list[Family], blends: bool, mitigations: list[Mitigation]) -> None:
        twins = self._fit_families(families, share=0.4 if mitigations else 0.9)
        twins = sorted(twins + (self._blend() if blends else []), key=lambda each: each.record.loss)
        variants = []
        for twin, mitigation in product(twins, mitigations):
            if twin.as_twin is None or (mitigation.refits and twin.as_twin.family is None):
                continue
            if twin.reached_aim:
                self.candidates.append(at_strength_zero(twin, mitigation))
            else:
                variants.append(Variant(twin.record, twin.as_twin, mitigation))
        variants = self._prepare(variants)
        # The likeliest winners go first, so that the others know what they would have to beat.
        for refits, stage in ((False, "Correcting scores"), (True, "Refitting with mitigation")):
            own = [each for each in variants if each.mitigation.refits == refits]
            for is_first in (True, False):
                wave = [each for each in own if (each.of is own[0].of) == is_first]
                self.candidates += self._mitigate(wave, stage, 0.1)
        if not self._has_passing(self.candidates):
            self._lift_share(variants)

    def _blend(self) -> list[Candidate]:
        parts = {each.record.name: each.as_twin for each in self.candidates if each.as_twin}
        result = Unfinished("skipped", "it needs two models or more")
        if len(parts) > 1:
            (result,) = self.run_jobs([partial(blend, twins=parts)], "Blending", 0.02)
        if isinstance(result, Unfinished):
            self.absent.append(Absence(BLEND, result.kind, result.reason))
            return []
        self.candidates.append(result)
        return [result]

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
        """Returns each family's best."""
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
        return twins

    def _fit_one_late(self, families: list[Family], results: list[Any]) -> None:
        """However short the time limit, a run ends with a model."""
        training = replace(self.context.training, deadline=None)
        unhurried = replace(self.context, training=training, screening=training)
        for place, family in enumerate(families):
            if results[place].kind == "skipped":
                results[place] = attempt(partial(fit_family, family=family, settings=1), unhurried)
                if not isinstance(results[place], Unfinished):
                    return

    def _prepare(self, variants: list[Variant]) -> list[Variant]:
        """Returns those that can be made. `variants` are in the order of their twins' losses."""
        planned: dict[str, list[Job]] = {}
        for variant in variants:
            self._leaders.setdefault(variant.mitigation.name, variant)
        for variant in self._leaders.values():
            mitigation, leader = variant.mitigation, variant.twin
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
        return [each for each in variants if each.mitigation.name in self.prepared]

    def _price(self, variant: Variant) -> float | None:
        leader = self._leaders[variant.mitigation.name]
        if variant is leader:
            return None
        made = [each.record for each in self.candidates if each.record.name == leader.name]
        if made and (
            is_preferred(made[0].status, self._options)
            or (made[0].status.meets and not variant.mitigation.refits)
        ):
            return made[0].loss - leader.of.loss
        return math.inf

    def _mitigate(
        self, variants: list[Variant], stage: str, share: float, keeps_share: bool = True
    ) -> list[Candidate]:
        records = [each.record for each in self.candidates]
        best = choose(records, self._options)
        to_beat = min(
            (each.loss for each in records if is_preferred(each.status, self._options)),
            default=math.inf,
        )
        jobs: list[Job] = [
            partial(
                each.make,
                prepared=self.prepared[each.mitigation.name],
                rivals=Rivals(
                    to_beat, best.loss if best.status.meets else math.inf, self._price(each)
                ),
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
