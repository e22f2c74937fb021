"""LightGBM boosters, stored in its text format."""

import re
from typing import Any

from fairautoml.base.arrays import Array
from fairautoml.base.libraries import import_learner
from fairautoml.model.predictors.base import BoostedTrees

lightgbm = import_learner("lightgbm")

_TREE = re.compile(rb"^Tree=\d+\n((?:.+\n)+)", re.MULTILINE)


class LightGBMTrees(BoostedTrees):
    kind = "lightgbm"
    suffix = "txt"

    def _load(self, saved: bytes) -> Any:
        return lightgbm.Booster(model_str=saved.decode())

    def _predict(self, booster: Any, X: Array) -> Array:
        return booster.predict(X, raw_score=True, num_threads=1)

    def _explain(self, booster: Any, X: Array) -> Array:
        return booster.predict(X, pred_contrib=True, num_threads=1)

    def _join(self) -> bytes:
        trees = [tree for each in self.saved for tree in _TREE.findall(each)]
        # Without the list of sizes, LightGBM reads the trees one after another.
        header = self.saved[0].partition(b"tree_sizes=")[0]
        numbered = (b"\nTree=%d\n%s\n" % (number, tree) for number, tree in enumerate(trees))
        return b"".join([header, *numbered, b"\nend of trees\n"])
