"""Each kind of predictor as ONNX operations, from the encoded matrix to the scores."""

from functools import partial, reduce, singledispatch

import numpy as np

from fairautoml.model.predictors.base import BoostedTrees, Predictor
from fairautoml.model.predictors.blend import Blend
from fairautoml.model.predictors.corrected import Corrected
from fairautoml.model.predictors.forest import SMOOTHING, Forest, treelite
from fairautoml.model.predictors.linear import Linear
from fairautoml.model.to_onnx.graph import Graph
from fairautoml.model.to_onnx.trees import sum_of_trees


@singledispatch
def scores_of(predictor: Predictor, graph: Graph, X: str, outputs: int) -> str:
    raise NotImplementedError(type(predictor))


@scores_of.register
def _boosted(predictor: BoostedTrees, graph: Graph, X: str, outputs: int) -> str:
    read = getattr(treelite.frontend, f"from_{predictor.kind}")
    total = sum_of_trees(graph, X, [read(each) for each in predictor.boosters], outputs)
    return graph.affine(total, predictor.spread / len(predictor.saved), predictor.centre)


@scores_of.register
def _forest(predictor: Forest, graph: Graph, X: str, outputs: int) -> str:
    filled, trees = graph.filled(X, predictor.fill.astype(np.float32)), predictor.trees
    total = sum_of_trees(graph, filled, [trees], len(predictor.classes))
    shares = graph.add("MatMul", total, np.eye(predictor.width)[predictor.classes] / trees.num_tree)
    if predictor.width == 1:
        return graph.affine(shares, predictor.spread, predictor.centre)
    logs = graph.add("Log", graph.affine(shares, 1 - SMOOTHING, SMOOTHING / predictor.width))
    return graph.add("MatMul", logs, np.array([[-1.0], [1.0]])) if outputs == 1 else logs


@scores_of.register
def _linear(predictor: Linear, graph: Graph, X: str, outputs: int) -> str:
    terms, parts = predictor.terms, []
    if len(terms.number_columns):
        numbers = graph.filled(graph.columns(X, terms.number_columns), 0)
        numbers = graph.clip(numbers, terms.low, terms.high)
        parts.append(_asinh(graph, numbers) if terms.squash else numbers)
    if len(terms.indicator_columns):
        coded = graph.columns(X, terms.indicator_columns)
        # The code -1 stands for a blank, and NaN equals nothing.
        codes = np.where(terms.indicator_codes < 0, np.nan, terms.indicator_codes)
        is_blank = graph.add("And", graph.add("IsNaN", coded), terms.indicator_codes < 0)
        parts.append(graph.cast(graph.add("Or", graph.add("Equal", coded, codes), is_blank), float))
    centred = graph.add("Sub", graph.add("Concat", *parts, axis=1), predictor.means)
    return graph.affine(
        graph.add("MatMul", centred, predictor.coefficients), 1, predictor.intercept
    )


def _asinh(graph: Graph, values: str) -> str:
    """Written out, as runtimes have the operator in single precision only."""
    root = graph.add("Sqrt", graph.affine(graph.add("Mul", values, values), 1, 1))
    size = graph.add("Log", graph.add("Add", graph.add("Abs", values), root))
    return graph.add("Mul", graph.add("Sign", values), size)


@scores_of.register
def _corrected(predictor: Corrected, graph: Graph, X: str, outputs: int) -> str:
    shift = predictor.shift
    segments = graph.add("Concat", *(scores_of(s, graph, X, 1) for s in predictor.segments), axis=1)
    base = graph.affine(scores_of(predictor.base, graph, X, outputs), shift.scale, shift.offset)
    return graph.add("Add", base, graph.add("MatMul", segments, shift.weights))


@scores_of.register
def _blend(predictor: Blend, graph: Graph, X: str, outputs: int) -> str:
    parts = [scores_of(each, graph, X, outputs) for each in predictor.parts]
    weighted = (graph.add("Mul", *each) for each in zip(parts, predictor.weights, strict=True))
    return reduce(partial(graph.add, "Add"), weighted)
