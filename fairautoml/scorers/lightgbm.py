"""LightGBM boosters, stored in its text format."""

import lightgbm

from fairautoml.arrays import Array
from fairautoml.scorers.base import BoostedTrees


class LightGBMTrees(BoostedTrees):
    kind = "lightgbm"
    suffix = "txt"

    def _load(self, saved: bytes) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=saved.decode())

    def _predict(self, booster: lightgbm.Booster, X: Array) -> Array:
        return booster.predict(X, raw_score=True, num_threads=1)  # type: ignore[return-value]

    def _explain(self, booster: lightgbm.Booster, X: Array) -> Array:
        return booster.predict(X, pred_contrib=True, num_threads=1)  # type: ignore[return-value]
