"""ScoreCorrection: add a weighted sum of P(segment | x) to a model's score. No refit is needed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fairautoml.base import limits
from fairautoml.base.arrays import Array
from fairautoml.base.modes import MODES
from fairautoml.base.standard import Metric, Standard
from fairautoml.metrics.decisions import decide
from fairautoml.metrics.fairness import measure, worst_of
from fairautoml.metrics.pairs import compare, compared_pairs, large_groups
from fairautoml.metrics.performance import Ranking
from fairautoml.metrics.scores import probabilities
from fairautoml.metrics.tally import Tally
from fairautoml.mitigation import aim
from fairautoml.mitigation.base import Inference, Job, Mitigated, Rivals, Twin
from fairautoml.mitigation.correction.objective import Goal
from fairautoml.mitigation.correction.segments import Segment, fitted_segments, judged_segments
from fairautoml.mitigation.correction.solver import find_shift
from fairautoml.model.predictors.base import fold_by_fold
from fairautoml.model.predictors.corrected import Corrected, Shift
from fairautoml.training.context import Context
from fairautoml.training.families.base import CrossFit
from fairautoml.training.families.lightgbm import LightGBM

MAX_SEGMENTS = 40
MAX_WEIGHTS = 200
_TUNING_PARTS, _QUICK_PARTS = 4, 2
_QUICK_VALUES = (
    30_000  # rows × outputs on which a loser's weights, or a step of the path, are tuned
)
_PATH_POINTS = 5
_SPARE_LEEWAY = 0.08  # of the range of shares, at each end: new rows will select a little otherwise


@dataclass(frozen=True)
class SegmentModel:
    segment: Segment
    fit: CrossFit
    contributions: Array


class ScoreCorrection:
    name = "ScoreCorrection"
    refits = False

    def takes(self, task: str, metric: Metric) -> bool:
        """A shift moves what people are given. It cannot make anyone's prediction less noisy."""
        return all(rate.gives for rate in metric.rates)

    def obstacle(self, context: Context, leader: Twin) -> str | None:
        segments = len(fitted_segments(context, leader))
        weights = segments * max(1, len(context.labels) - 1)
        if context.training.monotone.all():
            return "every feature is monotone, so none is left from which to estimate a group"
        if not segments:
            return "no group has enough rows to be estimated"
        if segments > MAX_SEGMENTS or weights > MAX_WEIGHTS:
            return (
                f"it takes {MAX_SEGMENTS} segments and {MAX_WEIGHTS} weights, and these groups and "
                f"classes need {segments:,} and {weights:,}"
            )
        return None

    def preparations(self, context: Context, leader: Twin) -> list[Job]:
        return [
            partial(_fit_segment, segment=segment) for segment in fitted_segments(context, leader)
        ]

    def apply(self, context: Context, twin: Twin, prepared: list[Any], rivals: Rivals) -> Mitigated:
        scores, segments = twin.fit.scores, np.hstack([each.fit.scores for each in prepared])
        truth = context.training.y[context.training.scored]
        goal = _goal(context, twin)
        training = context.training
        is_full = context.mode.tunes_losers or rivals.could_be_beaten_by(
            training.loss(training.scored, scores)
        )

        def tuned(goal: Goal, rows: Array) -> Shift:
            training.check_time()
            if is_full:
                return find_shift(goal, scores, segments, truth, rows)
            rows = training.sample(rows, _QUICK_VALUES // training.outputs)
            return find_shift(goal, scores, segments, truth, rows, passes=2)

        # Each part is corrected with weights tuned on the others, so the figures stay held out.
        corrected, parts = np.empty_like(scores), _TUNING_PARTS if is_full else _QUICK_PARTS
        for part in training.splitter.parts(training.scored, parts):
            shift = tuned(goal, part.train)
            corrected[part.held] = shift.scores(scores[part.held], segments[part.held])
        # Any part's weights serve to measure the drift.
        drift = _drift(context, goal, shift, twin, prepared) if context.labels else None
        shift = tuned(replace(goal, drift=drift), np.arange(len(scores)))

        predictor = Corrected(twin.fit.predictor, [each.fit.predictor for each in prepared], shift)
        of_segments = np.concatenate([each.contributions for each in prepared], axis=2)
        strength = float(np.abs(shift.scores(scores, segments) / shift.scale - scores).mean())

        return Mitigated(
            CrossFit(
                corrected,
                predictor,
                twin.fit.curve,
                shift.scores(twin.fit.scores_as_shipped, segments),
            ),
            strength,
            "Adds to the twin's score a weighted estimate, from the features, of which group each "
            f"person is in. It moves the score by {strength:.2g} on average. Each part of the "
            "rows was scored with weights tuned on the others; those that ship were tuned on all.",
            {"segments": len(prepared), "scale": shift.scale},
            shift.contributions(twin.contributions, of_segments),
            _inference(context, prepared, scores, corrected, of_segments @ shift.weights),
            is_held_back=goal.is_at_a_limit(context.outcomes(corrected).share_selected),
        )

    def cost_path(self, context: Context, twin: Twin, prepared: list[Any]) -> list[Array]:
        standard, scores = context.standard, twin.fit.scores
        segments = np.hstack([each.fit.scores for each in prepared])
        now = worst_of(
            [measure(each, standard) for each in context.tallies(scores)], standard.metric
        )
        near_parity = min(0.05, standard.threshold / 2)
        if standard.metric.is_ratio:
            near_parity = max(0.93, (1 + standard.threshold) / 2)
        goal, truth = (
            replace(_goal(context, twin), aim=0),
            context.training.y[context.training.scored],
        )
        path, rows = (
            [],
            context.training.sample(
                np.arange(len(scores)), _QUICK_VALUES // 3 // context.training.outputs
            ),
        )
        for bar in np.linspace(now or 0, near_parity, _PATH_POINTS + 1)[1:]:
            context.training.check_time()
            step = replace(goal, standard=replace(standard, threshold=float(bar)))
            shift = find_shift(step, scores, segments, truth, rows, passes=1)
            path.append(shift.scores(scores, segments))
        return path


def _fit_segment(context: Context, segment: Segment) -> SegmentModel:
    # Squared error keeps the corrected model a plain sum of trees, so SHAP values simply add.
    training = replace(context.training, y=segment.rows(context).astype(float), classes=0)
    if training.monotone.any():
        # Its weight may have either sign, so it must not depend on a monotone column at all.
        blind = np.where(training.monotone, np.float32(0), training.X)
        training = replace(training.with_features(blind), monotone=0 * training.monotone)
    booster = LightGBM()
    fit = booster.cross_fit(training, booster.greedy(training, MODES[context.mode.segment_mode]))
    return SegmentModel(segment, fit, fit.predictor.contributions(context.explained))


def _goal(context: Context, twin: Twin) -> Goal:
    tallies, standard = context.tallies(twin.fit.scores), context.standard
    judged, share = judged_segments(context, tallies), context.rule.share
    least, most = context.rule.share_limits(tallies[0].outcomes.share_selected)
    weights = context.scored_sampling.weights
    spare = _SPARE_LEEWAY * (most - least) * (least > 0)
    return Goal(
        standard,
        np.ones(len(twin.fit.scores)) if weights is None else weights,
        np.array([each.rows(context)[context.training.scored] for each in judged]),
        *_compared_rates(tallies, judged, standard),
        cutoff=context.cutoff(twin.fit.scores),
        shares=(share, share) if share else (least + spare, most - spare),
        aim=aim.attainable(tallies, standard),
    )


def _drift(
    context: Context, goal: Goal, shift: Shift, twin: Twin, models: list[SegmentModel]
) -> Array:
    """How each rate of the mean of the folds' models differs from that of one fold's model.

    Held-out scores come from single models, whose noise evens the groups out a little. The mean
    that ships has less noise, and would fall short of its figures unless tuned for this.
    """
    probe, fits = context.training.probe, [twin.fit, *(each.fit for each in models)]
    folds = fold_by_fold([each.members_on(probe) for each in fits])
    members = [shift.scores(base, np.hstack(estimates)) for base, *estimates in folds]

    def rates(scores: Array) -> Array:
        return goal.rates(decide(probabilities(scores), goal.cutoff), probe)

    return rates(np.mean(members, axis=0)) - np.mean([rates(each) for each in members], axis=0)


def _compared_rates(
    tallies: list[Tally], segments: list[Segment], standard: Standard
) -> tuple[Array, Array, Array, Array]:
    """The segments, class and effective size of each compared rate, and the pairs compared.

    A class that the twin seldom predicts is among them, as the shift may make it common.
    """
    rates: list[list[bool]] = []
    classes, sizes, pairs = [], [], []
    for number, tally in enumerate(tallies):
        for own in tally.rates(standard.metric.rates):
            groups = np.union1d(large_groups(own, standard), compare(tally, own, standard).groups)
            pairs.append(
                len(rates) + np.searchsorted(groups, compared_pairs(tally, own, groups, standard))
            )
            rates += [
                [each.counts_in(number, g, own.rate, own.label) for each in segments]
                for g in groups
            ]
            classes += [own.label or 0] * len(groups)
            sizes += own.sizes[groups].tolist()
    return np.array(rates, dtype=float), np.array(classes), np.array(sizes), np.vstack(pairs)


def _inference(
    context: Context, models: list[SegmentModel], before: Array, after: Array, contributions: Array
) -> Inference:
    old, new = (context.outcomes(scores).predicted for scores in (before, after))
    change = old != new if context.labels else new - old
    auc: dict[str, dict[str, float | None]] = {}
    changed: dict[str, dict[str, float]] = {}
    tallies = context.tallies(before)
    judged = judged_segments(context, tallies)
    for number, attribute in enumerate(context.scored_attributes):
        auc[attribute.name], changed[attribute.name] = {}, {}
        for group in np.flatnonzero(tallies[number].people[:-2] >= limits.MIN_SHOWN).tolist():
            name, is_in = attribute.groups[group], attribute.codes == group
            changed[attribute.name][name] = context.scored_sampling.take(is_in).mean(change[is_in])
            estimate = _group_estimate(judged, models, number, group)
            auc[attribute.name][name] = (
                None if estimate is None else Ranking.of(is_in, estimate).auc
            )
    reliance = np.abs(context.encoder.by_feature(contributions))[:, :-1].mean(axis=(0, 2))
    top = np.argsort(-reliance)[:8].tolist()
    return Inference(auc, changed, {context.encoder.names[i]: float(reliance[i]) for i in top})


def _group_estimate(
    judged: list[Segment], models: list[SegmentModel], attribute: int, group: int
) -> Array | None:
    """P(group | x), up to a constant, from the segments that have a model."""
    own = [each for each in models if each.segment.attribute == attribute]
    inside = [each.fit.scores[:, 0] for each in own if each.segment.group == group]
    outside = [each.fit.scores[:, 0] for each in own if each.segment.group != group]
    segments = [c for c in judged if (c.attribute, c.group) == (attribute, group)]
    if not segments:
        return None
    if len(inside) < len(segments) and outside:  # one of its segments is the implied one
        return -np.sum(outside, axis=0)
    return np.sum(inside, axis=0) if inside else None
