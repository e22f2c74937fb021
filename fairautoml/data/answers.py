"""Read the predictions that an audit is given, beside the outcomes if there are any."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError
from fairautoml.base.names import matches, quote
from fairautoml.base.options import Options
from fairautoml.data.cells import key, read_levels
from fairautoml.data.numbers import read_numbers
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


def read_answers(answers: Column, outcome: Column | None, options: Options) -> Answers:
    if options.cutoff is not None:
        return _from_scores(answers, outcome, options.cutoff, options.positive)
    if outcome is None:
        return _from_decisions_alone(answers, options)
    found, truth, notes = read_target(outcome, options.task, options.positive, may_guess=False)
    if found.labels and _holds_fractions(answers) and not _holds_fractions(outcome):
        remedy = "Set --task to regression"
        if found.task == "binary":
            remedy = "Add --cutoff if they are scores"
        raise FairAutoMLError(
            f"{quote(answers.name)} holds fractions, but {quote(outcome.name)} holds labels. "
            f"{remedy}."
        )
    return Answers(found, truth, found.encode(answers), notes)


def _from_decisions_alone(answers: Column, options: Options) -> Answers:
    rows, given = len(answers.cells), read_levels(answers).names
    positive = options.positive
    if len(given) == 1:  # a model that gives one answer is still audited, and found not fair
        is_refusal = yes_of(given[0], _OTHER) == 1
        other = positive if positive and key(positive) != key(given[0]) else _OTHER
        positive = positive or (_OTHER if is_refusal else given[0])
        cells = pd.concat([answers.cells.astype(object), pd.Series([other])], ignore_index=True)
        answers = replace(answers, cells=cells)
    found, predicted, notes = read_target(answers, options.task, positive, may_guess=False)
    if found.task == "regression":
        raise FairAutoMLError(
            f"{quote(answers.name)} holds numbers, not decisions. For a regression add "
            "--target; for scores add --cutoff."
        )
    return Answers(found, None, predicted[:rows], notes)


def _from_scores(
    answers: Column, outcome: Column | None, cutoff: float, positive: str | None
) -> Answers:
    numbers = read_numbers(answers)
    scores = numbers.values(percent_unit=0.01)
    if numbers.is_unreadable.any() or ((scores < 0) | (scores > 1)).any():
        raise FairAutoMLError(
            f"With --cutoff, {quote(answers.name)} must hold probabilities from 0 to 1. "
            "Leave it out for a column of labels."
        )
    selected = np.where(np.isnan(scores), np.nan, scores > cutoff)
    if outcome is None:
        return Answers(
            Target(answers.name, "binary", ["not selected", "selected"]), None, selected, []
        )
    # `predict` writes one column for each label, and its name says which.
    labels = read_levels(outcome).names
    named = [each for each in labels if matches(answers.name, [f"probability_{each}"])]
    if named and positive is None and yes_of(*labels[:2]) is None:
        positive = named[0]
    found, truth, notes = read_target(outcome, "binary", positive, may_guess=False)
    if matches(answers.name, [f"probability_{found.labels[0]}"]) or _runs_against(scores, truth):
        raise FairAutoMLError(
            f"{quote(answers.name)} is not a score for the positive label, "
            f"{quote(found.labels[1])}: it rises with {quote(found.labels[0])}. "
            "Set --positive to that, or name another column."
        )
    return Answers(found, truth, selected, notes)


def _runs_against(scores: Array, truth: Array) -> bool:
    both = pd.DataFrame({"score": scores, "truth": truth}).dropna().rank()
    if (both.nunique() < 2).any():
        return False
    return bool(both.score.corr(both.truth) * np.sqrt(len(both)) < -_CLEARLY)


def _holds_fractions(column: Column) -> bool:
    values = read_numbers(column).written
    return bool((values[np.isfinite(values)] % 1).any())
