"""XGBoost boosters, stored in its UBJSON format."""

import xgboost

from fairautoml.arrays import Array
from fairautoml.scorers.base import BoostedTrees


class XGBoostTrees(BoostedTrees):
    kind = "xgboost"
    suffix = "ubj"

    def _load(self, saved: bytes) -> xgboost.Booster:
        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(saved))
        booster.set_param({"nthread": 1})
        return booster

    def _predict(self, booster: xgboost.Booster, X: Array) -> Array:
        return booster.inplace_predict(X, predict_type="margin")

    def _explain(self, booster: xgboost.Booster, X: Array) -> Array:
        rows = xgboost.DMatrix(X, feature_types=booster.feature_types, nthread=1)
        return booster.predict(rows, pred_contribs=True)
