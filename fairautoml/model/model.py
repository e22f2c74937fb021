"""A model that can be deployed: it reads a table as training did, and predicts."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError, FairAutoMLWarning
from fairautoml.data.features import Encoder, Surprises, describe_surprises
from fairautoml.data.table import as_table
from fairautoml.data.target import Target
from fairautoml.metrics.decisions import decide
from fairautoml.metrics.scores import probabilities
from fairautoml.model.predictors.base import Predictor

_ROWS_WORTH_A_THREAD = 2000


@dataclass(frozen=True, repr=False)
class Model:
    name: str
    target: Target
    inputs: list[str]  # every column of the training table, to name those of a bare array
    encoder: Encoder
    predictor: Predictor
    cutoff: float | None
    fair: bool | None  # None after a plain search
    verdict: list[str]
    judged_by: dict[str, Any]  # keywords of `audit` that give its verdict's standard and groups
    jobs: int | None = None  # cores for a large batch, as joblib counts them; None for all

    def __repr__(self) -> str:
        return f"<fairautoml model {self.name}: predicts {self.target.name!r}>"

    @property
    def features(self) -> list[str]:
        """The columns that prediction needs."""
        return list(self.encoder.names)

    @cached_property
    def class_order(self) -> Array:
        """Class codes in the order of `classes_`."""
        return np.argsort(self._labels, kind="stable")

    @cached_property
    def _labels(self) -> Array:
        labels = self.target.labels
        return np.array(labels, dtype=object if any(isinstance(x, str) for x in labels) else None)

    @property
    def classes_(self) -> Array:
        return self._labels[self.class_order]

    def predict(self, X: Any) -> Array:
        """Labels, or numbers for a regression."""
        return self.answers(self.scores(self._encode(X)))

    def predict_proba(self, X: Any) -> Array:
        """One column for each label of `classes_`."""
        if self.target.task == "regression":
            raise FairAutoMLError("A regression has no probabilities. Call predict.")
        return probabilities(self.scores(self._encode(X)))[:, self.class_order]

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's SHAP contribution by column, then "(base)". A row adds up to its score.

        The score is the prediction for a regression, the log-odds of the positive label for two
        classes, and otherwise the predicted class's score before the softmax.
        """
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(self.reasons(self._encode(X)), index, [*self.features, "(base)"])

    def scores(self, matrix: Array) -> Array:
        if not len(matrix):
            return np.empty((0, len(self._labels) if len(self._labels) > 2 else 1))
        return in_threads(self.predictor.scores, matrix, self.jobs)

    def answers(self, scores: Array) -> Array:
        if self.target.task == "regression":
            return scores[:, 0]
        return self._labels[decide(probabilities(scores), self.cutoff)]

    def reasons(self, matrix: Array) -> Array:
        def explain(block: Array) -> Array:
            values = self.encoder.by_feature(self.predictor.contributions(block))
            return values[np.arange(len(block)), :, values.sum(axis=1).argmax(axis=1)]

        return (
            in_threads(explain, matrix, self.jobs)
            if len(matrix)
            else np.empty((0, len(self.features) + 1))
        )

    def _encode(self, X: Any) -> Array:
        surprises = Surprises()
        matrix = self.encoder.encode(as_table(X, "X", self.inputs), surprises)
        if found := describe_surprises(surprises):
            warnings.warn(" ".join(found), FairAutoMLWarning, stacklevel=3)
        return matrix


def in_threads(work: Callable[[Array], Array], matrix: Array, jobs: int | None) -> Array:
    if len(matrix) < 2 * _ROWS_WORTH_A_THREAD:
        return work(matrix)
    # The first block runs alone, so that the learners load once.
    first, *rest = np.array_split(matrix, len(matrix) // _ROWS_WORTH_A_THREAD)
    done = work(first)
    with ThreadPoolExecutor(
        max(1, jobs if jobs and jobs > 0 else joblib.cpu_count() + 1 + (jobs or -1))
    ) as pool:
        return np.concatenate([done, *pool.map(work, rest)])
