"""What the three families of scikit-learn trees share."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.forest import Forest, fill_blanks, treelite
from fairautoml.training.families.base import Training


def without_blanks(training: Training) -> tuple[Array, Array]:
    """The matrix, and what fills each column's blanks: a value below all its others.

    One split can then set the blanks apart.
    """

    def make() -> tuple[Array, Array]:
        fill = np.nan_to_num(np.fmin.reduce(training.X, axis=0)).astype(float) - 1
        return fill_blanks(training.X, fill), fill

    return training.memo.get_or_make(("without blanks",), make)


def fit_tree(tree: Any, training: Training, rows: Array, repeats: Array | float = 1.0) -> Any:
    own = training.weights_of(rows)
    weights = repeats * (np.ones(len(rows)) if own is None else own)
    # A row of weight 0 for each class gives every tree the same outputs, whatever its rows hold.
    classes = np.arange(training.classes)
    X = without_blanks(training)[0][np.append(rows, np.full(len(classes), rows[0]))]
    y, weights = np.append(training.response[rows], classes), np.append(weights, 0 * classes)
    tree.monotonic_cst = training.monotone if training.monotone.any() else None
    # A split reads one column at a time.
    return tree.fit(np.asfortranarray(X), y, weights, check_input=False)


def store(trees: list[Any], training: Training) -> Forest:
    _, fill = without_blanks(training)
    # Treelite takes trees only as an ensemble.
    forest = RandomForestRegressor() if training.is_regression else RandomForestClassifier()
    forest.estimators_, forest.n_estimators = trees, len(trees)
    forest.n_features_in_, forest.n_outputs_, forest.n_classes_ = len(fill), 1, training.classes
    saved, width = treelite.sklearn.import_model(forest).serialize_bytes(), max(1, training.classes)
    return Forest(saved, fill, list(range(width)), width, *training.centre_and_spread)
