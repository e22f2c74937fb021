"""Any of our trees, through Treelite's one form of them, as an ONNX TreeEnsemble."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
from onnx import numpy_helper

from fairautoml.model.to_onnx.graph import Graph

_MODES = {"<=": 0, "<": 1, "in": 6}
_TENSORS = {
    "nodes_splits": float,
    "leaf_weights": float,
    "membership_values": float,
    "nodes_modes": np.uint8,
}

Branch = tuple[int, bool]  # its place among the nodes or the leaves, and whether it is a leaf


def sum_of_trees(graph: Graph, X: str, models: list[Any], outputs: int) -> str:
    """Over all the trees of these Treelite models, with their intercepts."""
    ensemble, intercept = _Ensemble(), np.zeros(outputs)
    for model in models:
        found = json.loads(model.dump_as_json(pretty_print=False))
        intercept += found["base_scores"]
        for tree, output in zip(found["trees"], found["class_id"], strict=True):
            # A leaf here has one output, so a tree with a vector in each leaf is written for each.
            for each in range(outputs) if output < 0 else [output]:
                ensemble.add_tree(tree["nodes"], each)
    settings: dict[str, Any] = {
        name: numpy_helper.from_array(np.array(values, _TENSORS[name]))
        if name in _TENSORS
        else values
        for name, values in ensemble.fields.items()
    }
    total = graph.add("TreeEnsemble", X, domain="ai.onnx.ml", n_targets=outputs, **settings)
    return graph.add("Add", total, intercept)


class _Ensemble:
    def __init__(self) -> None:
        self.fields: defaultdict[str, list[Any]] = defaultdict(list)

    def add_tree(self, nodes: list[dict[str, Any]], output: int) -> None:
        root, is_leaf = self._branch(nodes, 0, output)
        if is_leaf:  # a root must be a test
            leaves = (root, True), self._branch(nodes, 0, output)
            root, _ = self._test(0, "<=", 0, False, *leaves)
        self._append(tree_roots=root)

    def _branch(self, nodes: list[dict[str, Any]], place: int, output: int) -> Branch:
        node = nodes[place]
        if "leaf_value" in node:
            value = node["leaf_value"]
            self._append(
                leaf_targetids=output,
                leaf_weights=value[output] if isinstance(value, list) else value,
            )
            return len(self.fields["leaf_weights"]) - 1, True
        left, right = (
            self._branch(nodes, node[f"{side}_child"], output) for side in ("left", "right")
        )
        column = node["split_feature_id"]
        if "category_list" not in node:
            return self._test(
                column, node["comparison_op"], node["threshold"], node["default_left"], left, right
            )
        listed, other = (right, left) if node["category_list_right_child"] else (left, right)
        self.fields["membership_values"] += [*node["category_list"], np.nan]  # NaN ends a list
        return self._test(column, "in", 0, False, listed, other)

    def _test(
        self, column: int, mode: str, value: float, blank_passes: bool, yes: Branch, no: Branch
    ) -> Branch:
        self._append(
            nodes_featureids=column,
            nodes_modes=_MODES[mode],
            nodes_splits=value,
            nodes_missing_value_tracks_true=int(blank_passes),
            nodes_truenodeids=yes[0],
            nodes_trueleafs=int(yes[1]),
            nodes_falsenodeids=no[0],
            nodes_falseleafs=int(no[1]),
        )
        return len(self.fields["nodes_modes"]) - 1, False

    def _append(self, **values: Any) -> None:
        for name, value in values.items():
            self.fields[name].append(value)
