"""LightGBM."""

from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.lightgbm import LightGBMTrees, lightgbm
from fairautoml.training.families.base import CrossFit, Params, Training
from fairautoml.training.families.boosting import Booster, boost, shared_bins, shared_params

_BINNING_PARAMS = (
    "max_bin",
    "min_data_in_bin",
    "feature_pre_filter",
    "seed",
    "num_threads",
    "verbose",
)


class LightGBM(Booster):
    name = "LightGBM"

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        middle = int(np.clip(training.size_by_class**0.33 / 2, 4, 63))
        # Splits at random points give a smoother model, and one that blends well with XGBoost's.
        smoothed, random = (
            {"lambda_l2": 1, "path_smooth": 30},
            {"lambda_l2": 10, "extra_trees": True},
        )
        settings = [(3 * middle // 2, smoothed), (2 * middle, random)]
        settings += [(max(3, middle // 3), {"lambda_l2": 10}), (2 * middle, {"lambda_l2": 30})]
        settings += [(middle, {"lambda_l2": 60}), (4 * middle, random)]
        shared = shared_params(training, mode)
        shared["min_data_in_leaf"] = min(10, max(1, training.size // 20))
        return [shared | {"num_leaves": leaves} | more for leaves, more in settings]

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        native = _native(training, params)
        categories = np.flatnonzero(training.category_counts).tolist()
        binning = {name: native[name] for name in _BINNING_PARAMS}
        bins = shared_bins(
            training,
            (self.name, *binning.values()),
            lambda X: lightgbm.Dataset(
                X, categorical_feature=categories, params=binning
            ).construct(),
        )
        rows = training.fitted
        binned = lightgbm.Dataset(
            training.X if len(rows) == len(training.X) else training.X[rows],
            training.response[rows],
            weight=training.weights_of(rows),
            reference=bins,
            categorical_feature=categories,
            params=binning,
        )

        def start(train: Array, watched: Array) -> _Grower:
            places = np.searchsorted(rows, train)
            subset = binned if len(train) == len(rows) else binned.subset(places.tolist())
            return _Grower(lightgbm.Booster(native, subset), training.X[watched])

        return boost(training, params, start, LightGBMTrees)


def _native(training: Training, params: Params) -> Params:
    objective = {0: "regression", 2: "binary"}.get(training.classes, "multiclass")
    native = {name: params[name] for name in params.keys() - {"max_rounds", "column_share"}}
    if training.monotone.any():
        native["monotone_constraints"] = training.monotone.tolist()
    return native | {
        "objective": objective,
        "num_class": training.outputs,
        "feature_fraction": params["column_share"],
        "min_data_in_bin": min(3, params["min_data_in_leaf"]),
        "min_data_per_group": min(100, max(2, training.size // 50)),
        "feature_pre_filter": False,
        "seed": training.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "metric": "none",
        "verbose": -1,
    }


class _Grower:
    def __init__(self, booster: Any, watched: Array) -> None:
        self._booster, self._watched = booster, watched
        self._scores: Any = 0.0

    def grow(self, rounds: int) -> Array:
        done = self._booster.current_iteration()
        for _ in range(rounds):
            self._booster.update()
        if self._booster.current_iteration() > done:
            self._scores = self._scores + self._booster.predict(
                self._watched, start_iteration=done, raw_score=True, num_threads=1
            )
        return self._scores

    def save(self, rounds: int) -> bytes:
        return self._booster.model_to_string(rounds).encode()
