"""What a family is given, and what it gives back."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.metrics.scores import loss
from fairautoml.model.predictors.base import Predictor
from fairautoml.training.splits import Fold, Splitter

Params = dict[str, Any]

_CURVE_ROWS = 500
_PROBE_ROWS = 8000


class TimeUp(Exception):
    """The time limit passed before this fit could start."""


class Memo(dict[tuple[object, ...], Any]):
    """What many fits on one matrix need alike, such as the boosters' bins, made once."""

    def get_or_make(self, key: tuple[object, ...], make: Callable[[], Any]) -> Any:
        return self[key] if key in self else self.setdefault(key, make())

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        """Some of it lives in native memory, so a worker on another host makes its own."""
        return Memo, ()


@dataclass(frozen=True)
class Training:
    X: Array
    y: Array
    category_counts: Array  # for each column: how many codes it has, or 0 for a number
    classes: int  # 0 for a regression
    folds: list[Fold]
    splitter: Splitter
    monotone: Array  # for each column: 1 or -1 if the score may move one way only, or 0
    survey: Array | None = None  # the user's weights, which count in every fit and figure
    tilt: Array | None = None  # a mitigation's weights; a row of weight 0 is not fitted on
    deadline: float | None = None  # by the wall clock, which workers on other hosts share
    memo: Memo = field(default_factory=Memo)

    @property
    def seed(self) -> int:
        return self.splitter.seed

    @property
    def is_regression(self) -> bool:
        return self.classes == 0

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1

    @property
    def size(self) -> int:
        """The rows in one fit."""
        return len(self.folds[0].train)

    @property
    def size_by_class(self) -> float:
        """The rows of a two-class table that has as many for each class."""
        return self.size * 2 / max(2, self.classes)

    @cached_property
    def scored(self) -> Array:
        """The rows that get a held-out score, in the order of every result."""
        return np.concatenate([fold.held for fold in self.folds])

    @cached_property
    def fitted(self) -> Array:
        """The rows that some fold fits on."""
        is_fitted = np.zeros(len(self.y), dtype=bool)
        for fold in self.folds:
            is_fitted[self.kept(fold.train)] = True
        return np.flatnonzero(is_fitted)

    @cached_property
    def centre_and_spread(self) -> tuple[float, float]:
        if not self.is_regression:
            return 0.0, 1.0
        return float(self.y.mean()), float(self.y.std()) or 1.0

    @cached_property
    def response(self) -> Array:
        """What learners fit: class codes, or the standardized target."""
        centre, spread = self.centre_and_spread
        return (self.y - centre) / spread if self.is_regression else self.y

    def unscaled(self, scores: Array) -> Array:
        centre, spread = self.centre_and_spread
        return scores * spread + centre

    @cached_property
    def weights(self) -> Array | None:
        if self.survey is None or self.tilt is None:
            return self.tilt if self.survey is None else self.survey
        both = self.survey * self.tilt
        return both / both[both > 0].mean()

    def kept(self, rows: Array) -> Array:
        return rows if self.tilt is None else rows[self.tilt[rows] > 0]

    def weights_of(self, rows: Array) -> Array | None:
        return None if self.weights is None else self.weights[rows]

    def survey_of(self, rows: Array) -> Array | None:
        return None if self.survey is None else self.survey[rows]

    def tilted(self, weights: Array) -> "Training":
        return replace(self, tilt=weights / weights[weights > 0].mean())

    def with_features(self, X: Array) -> "Training":
        return replace(self, X=X, memo=Memo())

    def sample(self, rows: Array, most: int) -> Array:
        return self.splitter.sample(rows, most)

    def rows_of_different_people(self, most: int) -> Array:
        """Of the matrix, to explain: a point on a chart must stand for several people.

        A longer list begins with a shorter one.
        """
        rows = np.unique(self.splitter.people, return_index=True)[1]
        return self.X[np.random.default_rng(self.seed).permutation(rows)[:most]]

    def curve_sample(self, rows: Array) -> Array:
        """Enough fitted rows to draw a learning curve's training loss."""
        return self.sample(rows, _CURVE_ROWS)

    def loss(self, rows: Array, scores: Array) -> float:
        return loss(self.y[rows], scores, self.is_regression, self.survey_of(rows))

    @property
    def is_late(self) -> bool:
        return self.deadline is not None and time.time() > self.deadline

    @cached_property
    def probe(self) -> Array:
        """Places among the scored rows, on which the folds' models are set beside their mean."""
        return self.sample(np.arange(len(self.scored)), _PROBE_ROWS)

    def check_time(self) -> None:
        if self.is_late:
            raise TimeUp


@dataclass(frozen=True)
class LearningCurve:
    unit: str  # what a step is; empty for a family that has no rounds
    steps: list[int]
    training: list[float]
    validation: list[float]


@dataclass(frozen=True)
class CrossFit:
    scores: Array  # for `Training.scored`, each from a model that was not fitted on that row
    predictor: Predictor  # the model that ships
    curve: LearningCurve
    # For the same rows, where what ships is not the folds' models: scores spread as its will be.
    like_shipped: Array | None = None
    # Where what ships is the mean of the folds' models: each one's scores on `Training.probe`.
    members: list[Array] | None = None

    def members_on(self, probe: Array) -> list[Array]:
        return self.members or [self.scores_as_shipped[probe]]

    @property
    def scores_as_shipped(self) -> Array:
        return self.scores if self.like_shipped is None else self.like_shipped


class Family(Protocol):
    name: str
    is_screened_lightly: bool  # whether its lighter settings rank as the full ones do
    shipping: str  # how its figures are held out, and which model ships, where there are folds

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        """Settings to try, the likeliest first. The mode says how many of them are tried."""

    def lighter(self, params: Params) -> Params:
        """Like settings that cost less, for a quick fit."""

    def cross_fit(self, training: Training, params: Params) -> CrossFit: ...
