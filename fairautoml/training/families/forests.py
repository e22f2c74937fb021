"""Random forests and extra trees.

Each tree sees a minority of the rows, so one forest scores every row from the trees that did not
see it. That is as honest as a forest for each fold, at a fraction of the cost.
"""

from typing import Any

import numpy as np
from sklearn import tree as sklearn_tree

from fairautoml.base.arrays import Array
from fairautoml.base.modes import Mode
from fairautoml.model.predictors.forest import shares_to_scores
from fairautoml.training.families.base import CrossFit, LearningCurve, Params, Training
from fairautoml.training.families.sklearn_trees import fit_tree, store, without_blanks

_CURVE_STEPS = 8
_MAX_FEATURES = 40  # tried at one split


class RandomForest:
    name = "RandomForest"
    shipping = "Scored out of bag, by the trees that did not see each row; the whole forest ships."
    is_screened_lightly = True
    classifier = sklearn_tree.DecisionTreeClassifier
    regressor = sklearn_tree.DecisionTreeRegressor
    feature_shares = (0.3, 0.6)

    def grid(self, training: Training, mode: Mode) -> list[Params]:
        columns = training.X.shape[1]
        shared = {
            "n_estimators": mode.trees,
            "max_samples": mode.tree_rows,
            "max_leaf_nodes": mode.tree_leaves,
        }
        narrow, wide = self.feature_shares
        settings = [((narrow + wide) / 2, 8), (narrow, 4), (wide, 12), (wide, 4)]
        # On a wide table, a share of the columns would cost more than it finds.
        most = min(2 * columns**0.5, _MAX_FEATURES) / wide
        return [
            shared
            | {
                "max_features": max(1, round(share * min(columns, most))),
                "min_samples_leaf": min(leaf, max(1, training.size // 40)),
            }
            for share, leaf in settings
        ]

    def lighter(self, params: Params) -> Params:
        return params | {name: params[name] // 2 for name in ("n_estimators", "max_leaf_nodes")}

    def cross_fit(self, training: Training, params: Params) -> CrossFit:
        training.check_time()
        kind = self.regressor if training.is_regression else self.classifier
        settings = {name: params[name] for name in params.keys() - {"n_estimators", "max_samples"}}
        rows = training.fitted
        # The bags are ours, as scikit-learn's own would part a person's rows.
        bags = training.splitter.bags(rows, params["max_samples"], params["n_estimators"])
        trees, is_out = [], []
        for number, drawn in enumerate(bags):
            bag = rows[drawn[rows] > 0]
            tree = kind(random_state=(training.seed + number) % 2**32, **settings)
            trees.append(fit_tree(tree, training, bag, drawn[bag]))
            is_out.append(drawn[training.scored] == 0)
        stages, curve = _out_of_bag(trees, is_out, training)
        like_shipped = _spread_as_whole(stages[len(stages) // 2 - 1], stages[-1], np.mean(is_out))
        return CrossFit(stages[-1], store(trees, training), curve, like_shipped)


class ExtraTrees(RandomForest):
    name = "ExtraTrees"
    classifier = sklearn_tree.ExtraTreeClassifier
    regressor = sklearn_tree.ExtraTreeRegressor
    feature_shares = (0.5, 0.9)


def _spread_as_whole(by_half: Array, scores: Array, share_out: Any) -> Array:
    """The scores in the same order, with tails as thin as the whole forest's.

    Fewer trees give wider tails, by an amount that goes as one over their number. The scores
    `by_half` of the trees measure it.
    """
    ordered = np.sort(scores, axis=0)
    thinner = ordered - (1 - share_out) * (np.sort(by_half, axis=0) - ordered)
    return np.take_along_axis(np.sort(thinner, axis=0), scores.argsort(0).argsort(0), axis=0)


def _out_of_bag(
    trees: list[Any], is_out: list[Array], training: Training
) -> tuple[list[Array], LearningCurve]:
    """The held-out scores at each step of the curve."""
    scored, seen = training.scored, training.curve_sample(training.fitted)
    X = without_blanks(training)[0][np.concatenate([scored, seen])]
    width = max(1, training.classes)
    # A row in every bag so far gets the base rates.
    prior = (
        0 if training.is_regression else np.bincount(training.y, minlength=width) / len(training.y)
    )
    votes = np.full((len(X), 1), 1e-9)
    total = votes * prior
    stages, curve = [], LearningCurve("trees", [], [], [])
    for count, (tree, out) in enumerate(zip(trees, is_out, strict=True), 1):
        vote = np.concatenate([out, np.ones(len(seen))])[:, None]
        total += tree.tree_.value[:, 0].take(tree.tree_.apply(X), axis=0) * vote
        votes += vote
        if count % (len(trees) // _CURVE_STEPS) == 0 or count == len(trees):
            scores = training.unscaled(shares_to_scores(total / votes))
            curve.steps.append(count)
            curve.training.append(training.loss(seen, scores[len(scored) :]))
            stages.append(scores[: len(scored)])
            curve.validation.append(training.loss(scored, stages[-1]))
    return stages, curve
