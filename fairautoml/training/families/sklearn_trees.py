"""What the three families of scikit-learn trees share."""

from typing import Any

import numpy as np
import treelite

from fairautoml.base.arrays import Array
from fairautoml.model.predictors.forest import Forest
from fairautoml.training.families.base import Training


def blank_fill(training: Training) -> Array:
    """A value below all others in each column, so that one split can set the blanks apart."""
    return np.nan_to_num(np.fmin.reduce(training.X, axis=0)).astype(float) - 1


def seen_classes(forest: Any, training: Training) -> list[int]:
    return [0] if training.is_regression else forest.classes_.tolist()


def store(forest: Any, fill: Array, training: Training) -> Forest:
    saved = treelite.sklearn.import_model(forest).serialize_bytes()
    classes, width = seen_classes(forest, training), max(1, training.classes)
    return Forest(saved, fill, classes, width, *training.centre_and_spread)
