"""Read the predictions that an audit is given, beside the outcomes if there are any."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array, cutoff_selecting
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import matches, quote
from fairautoml.base.options import Options
from fairautoml.base.standard import METRICS
from fairautoml.data.cells import key, read_levels
from fairautoml.data.numbers import first_unreadable, read_numbers
from fairautoml.data.table import Column
from fairautoml.data.target import Target, read_target
from fairautoml.data.yes_and_no import yes_of

_OTHER = "any other answer"
_CLEARLY = 3.0  # standard errors


@dataclass(frozen=True)
class Answers:
    """Class codes or numbers, with NaN for a blank."""

    target: Target
    truth: Array | None
    predicted: Array
    notes: list[str]
    cutoff: float | None = None
    chances: Array | None = None  # of each class, where the scores are probabilities


def read_answers(
    answers: Column, outcome: Column | None, options: Options, weights: Array | None
) -> Answers:
    if options.cutoff is not None or options.select_rate:
        return _from_scores(answers, outcome, options, weights)
    if outcome is None:
        return _from_decisions_alone(answers, options)
    found, truth, notes = _read_outcome(outcome, options)
    if found.labels and _holds_fractions(answers) and not _holds_fractions(outcome):
        remedy = "Set --task to regression"
        if found.task == "binary":
            remedy = "Add --cutoff if they are scores"
        raise FairAutoMLError(
            f"{quote(answers.name)} holds fractions, but {quote(outcome.name)} holds labels. "
            f"{remedy}."
        )
    return Answers(found, truth, found.encode(answers), notes)


def _read_outcome(column: Column, options: Options) -> tuple[Target, Array, list[str]]:
    is_of_numbers = options.metric and METRICS[options.metric].suits("regression")
    task = options.task or ("regression" if is_of_numbers else None)
    return read_target(
        column, task, options.positive, may_guess=False, favourable=options.favourable
    )


def _from_decisions_alone(answers: Column, options: Options) -> Answers:
    rows, given = len(answers.cells), read_levels(answers).names
    positive = options.positive or options.favourable
    if (
        len(given) == 1 and options.metric != "mpr"
    ):  # a model that gives one answer is still audited, and found not fair
        is_refusal = yes_of(given[0], _OTHER) == 1
        other = positive if positive and key(positive) != key(given[0]) else _OTHER
        positive = positive or (_OTHER if is_refusal else given[0])
        cells = pd.concat([answers.cells.astype(object), pd.Series([other])], ignore_index=True)
        answers, options = replace(answers, cells=cells), replace(options, positive=positive)
    found, predicted, notes = _read_outcome(answers, options)
    if found.task == "regression" and options.metric is None:
        raise FairAutoMLError(
            f"{quote(answers.name)} holds numbers, not decisions. For scores add --cutoff; for "
            "a regression add --target, or set --metric to mpr."
        )
    return Answers(found, None, predicted[:rows], notes)


def _from_scores(
    answers: Column, outcome: Column | None, options: Options, weights: Array | None
) -> Answers:
    numbers, cutoff, positive = read_numbers(answers), options.cutoff, options.positive
    scores = numbers.values(percent_unit=1 if abs(cutoff or 0) > 1 else 0.01)
    is_known = ~np.isnan(scores)
    if numbers.is_unreadable.any() or not is_known.any():
        raise FairAutoMLError(
            f"With --cutoff or --select-rate, {quote(answers.name)} must hold numbers, got "
            f"{first_unreadable(answers, numbers.is_unreadable)}. Leave those out for labels."
        )
    if cutoff is None:
        known_weights = None if weights is None else weights[is_known]
        cutoff = cutoff_selecting(options.select_rate or 0, scores[is_known], known_weights)
    elif 0 < cutoff < 1 and (scores[is_known] > 1).mean() > 0.95:
        raise FairAutoMLError(
            f"Nearly every score in {quote(answers.name)} is above 1. Give --cutoff on that scale."
        )
    selected = np.where(is_known, scores > cutoff, np.nan)
    are_chances = scores[is_known].min() >= 0 and scores[is_known].max() <= 1
    chances = np.column_stack([1 - scores, scores]) if are_chances else None
    if outcome is None:
        target = Target(answers.name, "binary", ["not selected", "selected"])
        return Answers(target, None, selected, [], cutoff, chances)
    # `predict` writes one column for each label, and its name says which.
    labels = read_levels(outcome).names
    named = [each for each in labels if matches(answers.name, [f"probability_{each}"])]
    if named and positive is None and yes_of(*labels[:2]) is None:
        positive = named[0]
    found, truth, notes = _read_outcome(outcome, replace(options, task="binary", positive=positive))
    if matches(answers.name, [f"probability_{found.labels[0]}"]) or _runs_against(scores, truth):
        raise FairAutoMLError(
            f"{quote(answers.name)} is not a score for the positive label, "
            f"{quote(found.labels[1])}: it rises with {quote(found.labels[0])}. "
            "Set --positive to that, or name another column."
        )
    return Answers(found, truth, selected, notes, cutoff, chances)


def _runs_against(scores: Array, truth: Array) -> bool:
    both = pd.DataFrame({"score": scores, "truth": truth}).dropna().rank()
    if (both.nunique() < 2).any():
        return False
    return bool(both.score.corr(both.truth) * np.sqrt(len(both)) < -_CLEARLY)


def _holds_fractions(column: Column) -> bool:
    values = read_numbers(column).written
    return bool((values[np.isfinite(values)] % 1).any())
