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

from fairautoml.base.arrays import Array
from fairautoml.base.errors import FairAutoMLError, FairAutoMLWarning
from fairautoml.base.options import documented, parse_options
from fairautoml.data.roles import Roles
from fairautoml.data.table import Column, as_column, as_table, given_column, sensitive_columns
from fairautoml.model import model_file
from fairautoml.model.model import Model
from fairautoml.report.render import render_run, write_report
from fairautoml.report.run import Run
from fairautoml.search import engine
from fairautoml.search.leaderboard import leaderboard
from fairautoml.training.outside_rows import prepare


class _FairAutoML(BaseEstimator):
    _task: ClassVar[str]
    feature_names_in_: Array
    # Pipelines and cross-validation route the attributes here without being asked to.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {
        "sensitive_features": True,
        "groups": True,
    }

    def __init__(
        self,
        *,
        metric: str | None = None,
        threshold: float | None = None,
        underprivileged: Any = None,
        reference: Any = None,
        favourable: Any = None,
        intersect: bool = False,
        bands: Any = None,
        strict: bool = False,
        lenient: bool = False,
        time: str | None = None,
        min_group: int = 30,
        families: Any = None,
        mitigations: Any = None,
        mode: str = "basic",
        time_limit: float | None = None,
        exclude: Any = None,
        categorical: Any = None,
        monotone: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self._keep(locals())

    def _keep(self, given: dict[str, Any]) -> None:
        # scikit-learn reads the parameters from the signature, and each is stored untouched.
        for name in self._get_param_names():
            setattr(self, name, given[name])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        sensitive_features: Any = None,
        groups: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """Search for the best fair model.

        Parameters
        ----------
        X : DataFrame or array
            The features. They may hold text, dates and blanks, and are never changed.
        y : Series or array
            What to predict, one value for each row.
        sensitive_features : str, list of str, Series, array or DataFrame, default=None
            The attributes to protect: names of columns of X, or one value for each row. The
            model reads none of them. Without them, fairness is not judged.
        groups : str, Series or array, default=None
            Who each row is about: the name of a column of X, or one value for each row. A
            person's rows stay together. Without it, repeated rows are looked for.
        sample_weight : str, Series or array, default=None
            Survey or exposure weights, for fits, losses and rates: a column's name, or the values.
        """
        started, options = time.time(), parse_options(**self.get_params())
        table = as_table(X, "X")
        roles = Roles(
            table,
            table.matched(self._outcome(y)),
            sensitive_columns(sensitive_features, table),
            given_column(groups, table, "groups"),
            given_column(sample_weight, table, "sample_weight"),
        )
        problem, test = prepare(roles, options, estimator_task=self._task)
        self.run_ = Run.of(problem, *engine.train(problem, options, started, test=test))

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
        """The best model's labels, or its numbers for a regression."""
        return self._best().predict(X)

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's SHAP contribution by column, then "(base)". A row adds up to its score."""
        return self._best().explain(X)

    def report(self, path: str | Path = "report.html") -> Path:
        """Write the HTML report, and return its path."""
        check_is_fitted(self)
        return write_report(Path(path), render_run(self.run_))

    def export(self, path: str | Path = "model.zip", model: str | None = None) -> Path:
        """Save the best model, or the one on the leaderboard that `model` names.

        A path that ends in .onnx gives an ONNX file.
        """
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


@documented
class FairAutoMLClassifier(ClassifierMixin, _FairAutoML):
    """The lowest-logloss classifier that meets a fairness threshold.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    leaderboard_ : DataFrame
        One row for each model, the best first.
    best_name_ : str
        The best model's name on the leaderboard.
    fair_ : bool or None
        Whether the best model meets the bar; None if no attribute was given.
    verdict_ : str
        The verdict, one finding to a line.
    notes_ : list of str
        What was left out or merged in reading the table.
    classes_ : array
        The labels, in the order of the columns of `predict_proba`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from fairautoml import FairAutoMLClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"skill": rng.normal(size=2000), "sex": rng.choice(["f", "m"], 2000)})
    >>> y = np.where(X.skill + rng.normal(size=2000) > 0, "yes", "no")
    >>> model = FairAutoMLClassifier(families="Linear").fit(X, y, sensitive_features="sex")
    >>> model.fair_
    True
    >>> model.predict({"skill": 1.5}).tolist()
    ['yes']
    """

    _task = "classification"

    def __init__(
        self,
        *,
        metric: str | None = None,
        threshold: float | None = None,
        underprivileged: Any = None,
        reference: Any = None,
        favourable: Any = None,
        intersect: bool = False,
        bands: Any = None,
        strict: bool = False,
        lenient: bool = False,
        time: str | None = None,
        min_group: int = 30,
        positive: Any = None,
        select_rate: float | None = None,
        cutoff: float | None = None,
        families: Any = None,
        mitigations: Any = None,
        mode: str = "basic",
        time_limit: float | None = None,
        exclude: Any = None,
        categorical: Any = None,
        monotone: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self._keep(locals())

    @property
    def classes_(self) -> Array:
        """The labels, in sorted order."""
        return self._best().classes_

    def predict_proba(self, X: Any) -> Array:
        """One column for each label of `classes_`."""
        return self._best().predict_proba(X)


@documented
class FairAutoMLRegressor(RegressorMixin, _FairAutoML):
    """The lowest-RMSE regressor that meets a fairness threshold.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    leaderboard_ : DataFrame
        One row for each model, the best first.
    best_name_ : str
        The best model's name on the leaderboard.
    fair_ : bool or None
        Whether the best model meets the bar; None if no attribute was given.
    verdict_ : str
        The verdict, one finding to a line.
    notes_ : list of str
        What was left out or merged in reading the table.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from fairautoml import FairAutoMLRegressor
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"years": rng.integers(30, size=2000), "sex": ["f", "m"] * 1000})
    >>> y = 40 + 2 * X.years.to_numpy() + rng.normal(size=2000)
    >>> model = FairAutoMLRegressor(families="Linear").fit(X, y, sensitive_features="sex")
    >>> model.fair_, round(model.predict({"years": 10})[0])
    (True, 60)
    """

    _task = "regression"
