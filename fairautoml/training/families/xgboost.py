"""XGBoost."""

from functools import partial
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.xgboost import XGBoostTrees, xgboost
from fairautoml.training.families.base import CrossFit, Params, Training
from fairautoml.training.families.boosting import Booster, binning_rows, boost, shared_params

_LONG_TABLE = 200_000  # from here, the whole search would wait for this one fit


class XGBoost(Booster):
    name = "XGBoost"

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        # Shallow trees first: they are quick, and differ most from LightGBM's in a blend.
        middle = int(np.clip(np.log10(training.size_by_class) + 0.5, 3, 5))
        settings = [(middle, 2), (middle + 2, 10)]
        settings += [(middle - 2 if training.size_by_class < 5000 else middle - 1, 5)]
        settings += [(middle + 1, 20), (middle + 1, 1), (middle + 4, 50)]
        shared = shared_params(training, mode)
        shared["column_share"] = round(0.8 * shared["column_share"], 2)  # drawn at each level
        if training.size > _LONG_TABLE:
            shared["learning_rate"] = round(1.4 * shared["learning_rate"], 3)
        shared["min_child_weight"] = min(0.7, training.size / 200)
        return [shared | {"max_depth": depth, "reg_lambda": l2} for depth, l2 in settings]

    def lighter(self, params: Params) -> Params:
        """On few rows, its time goes by its nodes and bins."""
        fewer = {"max_bin": params["max_bin"] // 4, "max_depth": min(params["max_depth"], 4)}
        return super().lighter(params) | fewer

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        most = params["max_bin"]
        bins = training.memo.get_or_make((self.name, most), partial(_find_bins, training, most))
        return boost(training, params, partial(_Grower, training, params, bins), XGBoostTrees)


def _kinds(training: Training) -> list[str]:
    return ["c" if count else "q" for count in training.category_counts]


def _find_bins(training: Training, most: int) -> Any:
    X = training.X[training.sample(np.arange(len(training.X)), binning_rows(training))]
    # One row for each code, as a category that the sample lacks would have no bin.
    counts = training.category_counts
    codes = np.where(counts, np.minimum(np.arange(counts.max())[:, None], counts - 1), np.nan)
    return xgboost.QuantileDMatrix(
        np.vstack([X, codes], dtype=np.float32),
        max_bin=most,
        feature_types=_kinds(training),
        nthread=1,
    )


def _native(training: Training, params: Params) -> Params:
    native = {name: params[name] for name in params.keys() - {"max_rounds", "column_share"}}
    objectives = {0: "reg:squarederror", 2: "binary:logistic"}
    native["objective"] = objectives.get(training.classes, "multi:softprob")
    if training.classes > 2:
        native["num_class"] = training.classes
    if training.monotone.any():
        native["monotone_constraints"] = tuple(training.monotone.tolist())
    return native | {
        "colsample_bylevel": params["column_share"],
        "max_cat_to_onehot": 16,
        "seed": training.seed,
        # Its generator belongs to the thread, which other fits share.
        "seed_per_iteration": True,
        "nthread": 1,
        "verbosity": 0,
    }


class _Grower:
    def __init__(
        self, training: Training, params: Params, bins: Any, train: Array, held: Array
    ) -> None:
        self._train = xgboost.QuantileDMatrix(
            training.X[train],
            training.response[train],
            weight=training.weights_of(train),
            ref=bins,
            max_bin=params["max_bin"],
            feature_types=_kinds(training),
            nthread=1,
        )
        self._held = training.memo.get_or_make(
            (XGBoost.name, held.tobytes()),
            lambda: xgboost.DMatrix(training.X[held], feature_types=_kinds(training), nthread=1),
        )
        # It keeps the scores of the rows that it is given here, so a look at them costs little.
        self._booster = xgboost.Booster(_native(training, params), [self._train, self._held])

    def grow(self, rounds: int) -> tuple[Array, Array]:
        done = self._booster.num_boosted_rounds()
        for number in range(done, done + rounds):
            self._booster.update(self._train, number)
        return self._scores(self._train), self._scores(self._held)

    def _scores(self, rows: Any) -> Array:
        return self._booster.predict(
            rows, output_margin=True, validate_features=False, strict_shape=True
        )

    def save(self, rounds: int) -> bytes:
        return bytes(self._booster[:rounds].save_raw("ubj"))
