"""One decision tree."""

from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from fairautoml.arrays import Array
from fairautoml.families.base import CrossFit, Params, Training
from fairautoml.families.refitting import SHIPPING, cross_fit_and_refit
from fairautoml.families.sklearn_trees import blank_fill, store
from fairautoml.scorers.forest import Forest, fill_blanks

_MAX_CELLS = 2_000_000  # rows × columns in one fit


class DecisionTree:
    name = "DecisionTree"
    shipping = SHIPPING

    def grid(self, training: Training, effort: int) -> list[Params]:
        leaf = min(50, max(1, training.size // 40))
        depths = [(3, 6), (3, 6, 4, 8), (3, 6, 4, 8, 5, 10)][effort]
        return [{"max_depth": depth, "min_samples_leaf": leaf} for depth in depths]

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        fill = blank_fill(training)
        kind = RandomForestRegressor if training.is_regression else RandomForestClassifier

        def fit(rows: Array) -> Forest:
            rows = training.sample(rows, max(5000, _MAX_CELLS // len(fill)))
            # Treelite takes only ensembles. One tree on all rows and columns is a decision tree.
            tree = kind(1, bootstrap=False, max_features=None, random_state=training.seed, **params)
            X = fill_blanks(training.X[rows], fill)
            return store(
                tree.fit(X, training.labels[rows], training.weights_of(rows)), fill, training
            )

        return cross_fit_and_refit(training, fit)
