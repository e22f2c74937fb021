"""LightGBM."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.metrics.scores import logit
from fairautoml.model.predictors.lightgbm import LightGBMTrees, lightgbm
from fairautoml.training.families.base import CrossFit, Params, Training
from fairautoml.training.families.boosting import Booster, binning_rows, boost, shared_params

_SEED_STRIDE = 1009  # LightGBM adds each column's number to the seed
_OUR_PARAMS = {"max_rounds", "column_share", "random_rounds"}
_BINNING_PARAMS = (
    "bin_construct_sample_cnt",
    "max_bin",
    "min_data_in_bin",
    "feature_pre_filter",
    "is_enable_sparse",
    "seed",
    "num_threads",
    "verbose",
)


class LightGBM(Booster):
    name = "LightGBM"

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        middle = int(np.clip(training.size_by_class**0.33 / 2, 4, 63))
        smoothed: Params = {"lambda_l2": 2, "path_smooth": 25}
        if training.monotone.any():
            smoothed = {"lambda_l2": 15}  # a smoothed leaf may step the wrong way
        # Splits at random points give a smoother model, and one that blends well with XGBoost's.
        # The rounds that are left find the exact points, which some columns need.
        mixed = smoothed | {"random_rounds": 0.75}
        random: Params = {"lambda_l2": 10, "random_rounds": 1}
        settings = [(2 * middle, mixed), (3 * middle // 2, smoothed), (2 * middle, random)]
        settings += [(max(3, middle // 3), {"lambda_l2": 10}), (2 * middle, {"lambda_l2": 30})]
        settings += [(4 * middle, mixed)]
        shared = shared_params(training, mode) | {"random_rounds": 0}
        shared["min_data_in_leaf"] = min(8, max(1, training.size // 20))
        return [shared | {"num_leaves": leaves} | more for leaves, more in settings]

    def greedy(self, training: Training, mode: Mode) -> Params:
        """The setting that needs the fewest rounds."""
        return self.grid(training, mode)[1]

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        native = _native(training, params)
        binning = {name: native[name] for name in _BINNING_PARAMS}
        binned = training.memo.get_or_make(
            (self.name, *binning.values()),
            lambda: lightgbm.Dataset(
                training.X,
                categorical_feature=np.flatnonzero(training.category_counts).tolist(),
                params=binning,
            ).construct(),
        )
        start = partial(_Grower, training, native, params["random_rounds"], binned)
        return boost(training, params, start, LightGBMTrees)


def _native(training: Training, params: Params) -> Params:
    objective = {0: "regression", 2: "binary"}.get(training.classes, "multiclass")
    native = {name: params[name] for name in params.keys() - _OUR_PARAMS}
    if training.monotone.any():
        native["monotone_constraints"] = training.monotone.tolist()
    return native | {
        "objective": objective,
        "num_class": training.outputs,
        "feature_fraction": params["column_share"],
        "min_data_in_bin": min(3, params["min_data_in_leaf"]),
        "min_data_per_group": min(100, max(2, training.size // 50)),
        "bin_construct_sample_cnt": binning_rows(training),
        "feature_pre_filter": False,
        "seed": training.seed,
        "deterministic": True,
        # Row by row is quicker, unless a tree skips most of the columns.
        "force_row_wise" if params["column_share"] >= 0.5 else "force_col_wise": True,
        "is_enable_sparse": False,
        "num_threads": 1,
        "metric": "none",
        "verbose": -1,
    }


class _Grower:
    def __init__(
        self,
        training: Training,
        native: Params,
        random_rounds: float,
        binned: Any,
        train: Array,
        held: Array,
    ) -> None:
        fitted = binned.subset(train.tolist()).construct()
        fitted.set_label(training.response[train]).set_weight(training.weights_of(train))
        self._booster = lightgbm.Booster(native, fitted)
        self._booster.add_valid(binned.subset(held.tolist()), "held")
        self._training, self._random_rounds = training, random_rounds
        self._done = 0
        self._trees: dict[int, int] = {}  # by rounds: one that finds no split adds none

    def grow(self, rounds: int) -> tuple[Array, Array]:
        random = round(self._random_rounds * rounds)
        for is_random, count in ((True, random), (False, rounds - random)):
            if random and count:
                # A reset starts the draws again, so each needs its own seed.
                seed = (self._training.seed + self._done * _SEED_STRIDE) % 2**30
                self._booster.reset_parameter({"extra_trees": is_random, "extra_seed": seed})
            for _ in range(count):
                self._booster.update()
        self._done += rounds
        self._trees[self._done] = self._booster.current_iteration()
        return self._scores(self._booster.eval_train), self._scores(self._booster.eval_valid)

    def _scores(self, evaluate: Callable[[Any], object]) -> Array:
        """LightGBM keeps every row's prediction as it goes, but shows it only to a metric."""
        shown = []

        def metric(predictions: Array, _: object) -> list[object]:
            shown.append(predictions.reshape(len(predictions), -1))
            return []

        evaluate(metric)
        if self._training.is_regression:
            return shown[0].copy()
        chances = shown[0].clip(1e-15, 1 - 1e-15)
        return logit(chances) if self._training.outputs == 1 else np.log(chances)

    def save(self, rounds: int) -> bytes:
        return self._booster.model_to_string(self._trees[rounds]).encode()
