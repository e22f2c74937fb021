"""XGBoost boosters, stored in its UBJSON format."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.libraries import import_learner
from fairautoml.model.predictors.base import BoostedTrees

xgboost = import_learner("xgboost")


class XGBoostTrees(BoostedTrees):
    kind = "xgboost"
    suffix = "ubj"

    def _load(self, saved: bytes) -> Any:
        # Loading would start OpenMP's threads, and a process that then forks would hang.
        with xgboost.config_context(nthread=1):
            booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(saved))
        booster.set_param({"nthread": 1})
        return booster

    def _predict(self, booster: Any, X: Array) -> Array:
        return booster.inplace_predict(X, predict_type="margin", validate_features=False)

    def _explain(self, booster: Any, X: Array) -> Array:
        rows = xgboost.DMatrix(X, feature_types=booster.feature_types, nthread=1)
        return booster.predict(rows, pred_contribs=True)

    def _join(self) -> bytes:
        folds = [json.loads(booster.save_raw("json")) for booster in self.boosters]
        first, *others = (each["learner"]["gradient_booster"]["model"] for each in folds)
        for other in others:
            done = len(first["trees"])
            first["trees"] += [tree | {"id": done + tree["id"]} for tree in other["trees"]]
            first["tree_info"] += other["tree_info"]
            first["iteration_indptr"] += [done + end for end in other["iteration_indptr"][1:]]
        first["gbtree_model_param"]["num_trees"] = str(len(first["trees"]))
        return json.dumps(folds[0]).encode()

    @cached_property
    def _surplus(self) -> Array:
        # Each fold has an intercept outside its trees, and the joined booster keeps only one.
        row = np.zeros((1, self._joined.num_features()), dtype=np.float32)
        apart = np.sum([self._predict(each, row) for each in self.boosters], axis=0, dtype=float)
        return self._predict(self._joined, row) - apart
