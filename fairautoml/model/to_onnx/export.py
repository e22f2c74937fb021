"""The whole graph: one input for each column, the encoding, the scores and the decision."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from fairautoml import __version__
from fairautoml.data.features import FARTHEST, CategoryFeature, Feature, NumberFeature
from fairautoml.model.model import Model
from fairautoml.model.to_onnx.graph import Graph
from fairautoml.model.to_onnx.scores import scores_of

_OPSETS = {"": 21, "ai.onnx.ml": 5}
_OUTPUTS = ("prediction", "probabilities")
_CYCLE = 146_097  # days after which the calendar repeats


def save_onnx(model: Model, path: Path) -> None:
    features, labels = model.encoder.features, model.target.labels
    names = [f"{name}_input" if name in _OUTPUTS else name for name in model.features]
    graph = Graph(names)
    columns = [
        each for f, name in zip(features, names, strict=True) for each in _encoded(graph, f, name)
    ]
    matrix = graph.add("Concat", *(graph.add("Unsqueeze", each, [1]) for each in columns), axis=1)
    # The learners see single precision, and a value on a split must fall on the same side.
    X = graph.cast(graph.cast(matrix, np.float32), float)
    scores = scores_of(model.predictor, graph, X, len(labels) if len(labels) > 2 else 1)
    inputs = [
        _tensor(name, TensorProto.STRING if isinstance(f, CategoryFeature) else TensorProto.DOUBLE)
        for f, name in zip(features, names, strict=True)
    ]
    outputs = _outputs(graph, model, scores)
    built = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, model.name, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*each) for each in _OPSETS.items()],
        producer_name="fairautoml",
        producer_version=__version__,
    )
    facts = {"classes": model.classes_.tolist(), "fair": model.fair, "verdict": model.verdict}
    helper.set_model_props(built, {name: json.dumps(value) for name, value in facts.items()})
    path.write_bytes(built.SerializeToString())


def _tensor(name: str, kind: int, *width: int) -> Any:
    return helper.make_tensor_value_info(name, kind, ["rows", *width])


def _encoded(graph: Graph, feature: Feature, cells: str) -> list[str]:
    if isinstance(feature, CategoryFeature):
        codes = feature.usual_spellings()
        coded = graph.add(
            "LabelEncoder",
            cells,
            domain="ai.onnx.ml",
            keys_strings=list(codes),
            values_int64s=list(codes.values()),
            default_int64=len(feature.levels),
        )
        return [graph.cast(coded, float)]
    cells = cells if feature.has_blanks else graph.filled(cells, feature.centre)
    moved = graph.affine(cells, 1, -feature.centre)
    if isinstance(feature, NumberFeature):
        scaled = graph.clip(graph.add("Div", moved, feature.spread), -FARTHEST, FARTHEST)
        return [graph.add("Where", graph.add("IsNaN", cells), cells, scaled)]
    whole, blank = graph.add("Floor", cells), graph.add("Mul", cells, 0.0)
    day = graph.cast(graph.filled(whole, 0), np.int64)
    months = np.arange(_CYCLE).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12 + 1
    month = graph.add("Gather", months.astype(np.int8), graph.add("Mod", day, _CYCLE))
    weekday = graph.add("Mod", graph.add("Add", day, 3), 7)
    calendar = [graph.add("Add", graph.cast(each, float), blank) for each in (month, weekday)]
    return [moved, *calendar, graph.add("Mul", graph.add("Sub", cells, whole), 24.0)]


def _outputs(graph: Graph, model: Model, scores: str) -> list[Any]:
    prediction, chances_name = _OUTPUTS
    if not model.target.labels:
        graph.add("Squeeze", scores, [1], output=prediction)
        return [_tensor(prediction, TensorProto.DOUBLE)]
    if model.cutoff is None:
        chances = graph.add("Softmax", scores, axis=1)
        codes = graph.add("ArgMax", chances, axis=1, keepdims=0)
    else:
        chances = graph.add("Softmax", graph.add("MatMul", scores, np.array([[0.0, 1.0]])), axis=1)
        codes = graph.cast(graph.add("Greater", graph.columns(chances, 1), model.cutoff), np.int64)
    labels = model.classes_[np.argsort(model.class_order)]
    graph.add("Gather", labels, codes, output=prediction)
    graph.add("Gather", chances, model.class_order, axis=1, output=chances_name)
    return [
        _tensor(prediction, helper.np_dtype_to_tensor_dtype(labels.dtype)),
        _tensor(chances_name, TensorProto.DOUBLE, len(labels)),
    ]
