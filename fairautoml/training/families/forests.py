"""Random forests and extra trees.

Each tree sees a minority of the rows, so one forest scores every row from the trees that did not
see it. That is as honest as a forest for each fold, at a fraction of the cost.
"""

from typing import Any

import numpy as np
from sklearn import ensemble

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.forest import fill_blanks, shares_to_scores
from fairautoml.training.families.base import CrossFit, LearningCurve, Params, Training
from fairautoml.training.families.sklearn_trees import blank_fill, seen_classes, store

_MAX_ROWS = 200_000
_CURVE_STEPS = 8


class RandomForest:
    name = "RandomForest"
    shipping = "Scored out of bag, by the trees that did not see each row; the whole forest ships."
    classifier = ensemble.RandomForestClassifier
    regressor = ensemble.RandomForestRegressor
    feature_shares = (0.3, 0.6)

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        columns = training.X.shape[1]
        shared = {
            "n_estimators": mode.trees,
            "max_samples": mode.tree_rows,
            "max_leaf_nodes": mode.tree_leaves,
        }
        narrow, wide = self.feature_shares
        settings = [(narrow, 4), (wide, 12), (wide, 4), (narrow, 12)]
        # On a wide table, a share of the columns would cost more than it finds.
        most = 3 * columns**0.5 / wide
        return [
            shared
            | {
                "max_features": max(1, round(share * min(columns, most))),
                "min_samples_leaf": min(leaf, max(1, training.size // 40)),
            }
            for share, leaf in settings
        ]

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        training.check_time()
        rows, fill = training.sample(training.fitted, _MAX_ROWS), blank_fill(training)
        kind = self.regressor if training.is_regression else self.classifier
        forest = kind(**params | training.splitter.bagging(rows, params["max_samples"]))
        X = fill_blanks(training.X[rows], fill)
        forest.fit(X, training.response[rows], training.weights_of(rows))
        scores, curve = _out_of_bag(forest, rows, fill, training)
        return CrossFit(scores, store(forest, fill, training), curve)


class ExtraTrees(RandomForest):
    name = "ExtraTrees"
    classifier = ensemble.ExtraTreesClassifier
    regressor = ensemble.ExtraTreesRegressor
    feature_shares = (0.5, 0.9)


def _out_of_bag(
    forest: Any, rows: Array, fill: Array, training: Training
) -> tuple[Array, LearningCurve]:
    scored, seen = training.scored, training.curve_sample(rows)
    X = fill_blanks(training.X[np.concatenate([scored, seen])], fill)
    classes, width = seen_classes(forest, training), max(1, training.classes)
    # A row in every bag so far gets the base rates.
    prior = (
        0 if training.is_regression else np.bincount(training.y, minlength=width) / len(training.y)
    )
    votes = np.full((len(X), 1), 1e-9)
    total = votes * prior
    curve, trees = LearningCurve("trees", [], [], []), len(forest.estimators_)
    for count, (tree, bag) in enumerate(
        zip(forest.estimators_, forest.estimators_samples_, strict=True), 1
    ):
        is_out = np.ones(len(training.y))
        is_out[rows[bag]] = 0
        vote = np.concatenate([is_out[scored], np.ones(len(seen))])[:, None]
        leaves = np.zeros((tree.tree_.node_count, width))
        leaves[:, classes] = tree.tree_.value[:, 0]
        total += leaves.take(tree.tree_.apply(X), axis=0) * vote
        votes += vote
        if count % (trees // _CURVE_STEPS) == 0 or count == trees:
            scores = training.unscaled(shares_to_scores(total / votes))
            curve.steps.append(count)
            curve.training.append(training.loss(seen, scores[len(scored) :]))
            curve.validation.append(training.loss(scored, scores[: len(scored)]))
    return scores[: len(scored)], curve
