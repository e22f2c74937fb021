"""One decision tree."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.forest import Forest
from fairautoml.training.families.base import CrossFit, Params, Training
from fairautoml.training.families.refitting import SHIPPING, cross_fit_and_refit
from fairautoml.training.families.sklearn_trees import fit_tree, store

_MAX_CELLS = 400_000  # rows × columns in one fit
_MIN_ROWS = 1500


class DecisionTree:
    name = "DecisionTree"
    shipping = SHIPPING
    is_screened_lightly = True

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        leaf = min(50, max(1, training.size // 40))
        middle = int(np.clip(np.log2(training.size / 200), 3, 6))
        depths = (middle + more for more in (0, 2, -1, 1, 4, 6))
        return [{"max_depth": depth, "min_samples_leaf": leaf} for depth in depths]

    def lighter(self, params: Params) -> Params:
        return params

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        kind = DecisionTreeRegressor if training.is_regression else DecisionTreeClassifier

        def fit(rows: Array) -> Forest:
            rows = training.sample(rows, max(_MIN_ROWS, _MAX_CELLS // training.X.shape[1]))
            tree = kind(random_state=training.seed, **params)
            return store([fit_tree(tree, training, rows)], training)

        return cross_fit_and_refit(training, fit)
