"""The scikit-learn estimators: a thin face on the engine."""

import time
import warnings
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from fairautoml import engine, model_file
from fairautoml.arrays import Array
from fairautoml.data.table import Column, as_column, as_table, sensitive_columns
from fairautoml.errors import FairAutoMLError, FairAutoMLWarning
from fairautoml.figures.leaderboard import leaderboard
from fairautoml.model import Model
from fairautoml.options import parse_options
from fairautoml.problem import build_problem
from fairautoml.report.render import render_run, write_report


class _FairAutoML(BaseEstimator):
    _task: ClassVar[str]
    feature_names_in_: Array
    # Pipelines and cross-validation route the attributes here without being asked to.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sensitive_features": True}

    def __init__(
        self,
        *,
        metric: str | None = None,
        threshold: float | None = None,
        underprivileged: Any = None,
        bands: Any = None,
        strict: bool = False,
        min_group: int = 30,
        families: Any = None,
        mitigations: Any = None,
        mode: str = "basic",
        time_limit: float | None = None,
        exclude: Any = None,
        categorical: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.metric = metric
        self.threshold = threshold
        self.underprivileged = underprivileged
        self.bands = bands
        self.strict = strict
        self.min_group = min_group
        self.families = families
        self.mitigations = mitigations
        self.mode = mode
        self.time_limit = time_limit
        self.exclude = exclude
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.scheduler = scheduler

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, *, sensitive_features: Any = None) -> Self:
        """Search for the best fair model.

        `sensitive_features` is a column or a table with one row for each row of X, matched by
        position, or names of columns of X. The model reads none of them.
        """
        started, params = time.time(), self.get_params()
        seed, jobs = params.pop("random_state"), params.pop("n_jobs")
        options = parse_options(**params, seed=seed, jobs=jobs)
        table = as_table(X, "X")
        sensitive = sensitive_columns(sensitive_features, table)
        problem = build_problem(table, self._outcome(y), sensitive, options, self._task)
        self.run_ = engine.train(problem, options, started)

        record = self.run_.record
        self.model_ = self.run_.model()
        self.best_name_ = record.best
        self.leaderboard_ = leaderboard(record)
        self.verdict_ = "\n".join(self.run_.verdict.sentences)
        self.fair_ = self.model_.fair
        self.notes_ = record.data.notes
        self.n_features_in_ = len(table.names)
        if hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = X.columns.to_numpy(dtype=object)
        failures = [f"{a.name} failed: {a.reason}" for a in record.absent if a.kind == "failed"]
        unfair = [self.run_.verdict.headline] if self.fair_ is False else []
        for message in [*record.data.warnings, *failures, *unfair]:
            warnings.warn(message, FairAutoMLWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> Array:
        return self._best().predict(X)

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's SHAP contribution by column, then "(base)". A row adds up to its score."""
        return self._best().explain(X)

    def report(self, path: str | Path = "report.html") -> Path:
        check_is_fitted(self)
        return write_report(Path(path), render_run(self.run_.record))

    def export(self, path: str | Path = "model.zip", model: str | None = None) -> Path:
        """Save the best model, or the one on the leaderboard that `model` names."""
        check_is_fitted(self)
        model_file.export(self.run_.model(model), Path(path))
        return Path(path)

    def _best(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_

    def _outcome(self, y: Any) -> Column:
        if y is None:
            raise FairAutoMLError("fit requires y to be passed, but the target y is None.")
        if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
            y = y.iloc[:, 0]
        elif (
            not isinstance(y, pd.Series) and np.asarray(y).ndim == 2 and np.asarray(y).shape[1] == 1
        ):
            y = column_or_1d(y, warn=True)
        return as_column(y, "y")


class FairAutoMLClassifier(ClassifierMixin, _FairAutoML):
    """The lowest-logloss classifier that meets a fairness threshold.

    The parameters are the options of `fairautoml train`, with `random_state` for `--seed` and
    `n_jobs` for `--jobs`. After `fit`, see `leaderboard_`, `verdict_`, `fair_` and `notes_`.
    """

    _task = "classification"

    def __init__(
        self,
        *,
        metric: str | None = None,
        threshold: float | None = None,
        underprivileged: Any = None,
        bands: Any = None,
        strict: bool = False,
        min_group: int = 30,
        positive: Any = None,
        cutoff: float | None = None,
        families: Any = None,
        mitigations: Any = None,
        mode: str = "basic",
        time_limit: float | None = None,
        exclude: Any = None,
        categorical: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        # scikit-learn reads the parameters from this signature, and each is stored untouched.
        given = dict(locals())
        for name in self._get_param_names():
            setattr(self, name, given[name])

    @property
    def classes_(self) -> Array:
        return self._best().classes_

    def predict_proba(self, X: Any) -> Array:
        return self._best().predict_proba(X)


class FairAutoMLRegressor(RegressorMixin, _FairAutoML):
    """The lowest-RMSE regressor that meets a threshold on the groups' loss ratio.

    The parameters and results are those of `FairAutoMLClassifier`, less `positive` and `cutoff`.
    """

    _task = "regression"
