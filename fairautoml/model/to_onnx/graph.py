"""Build an ONNX graph one operation at a time."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
from onnx import helper, numpy_helper


class Graph:
    """A value is its name. Any other operand becomes a constant."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        taken = set(taken)
        self._names = (name for number in count() if (name := f"_{number}") not in taken)

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), name := next(self._names)))
        return name

    def add(self, operator: str, *operands: Any, output: str | None = None, **settings: Any) -> str:
        inputs = [each if isinstance(each, str) else self.constant(each) for each in operands]
        output = output or next(self._names)
        self.nodes.append(helper.make_node(operator, inputs, [output], **settings))
        return output

    def cast(self, value: str, kind: type) -> str:
        return self.add("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(kind)))

    def affine(self, value: str, factor: Any, offset: Any) -> str:
        return self.add(
            "Add", self.add("Mul", value, np.asarray(factor, float)), np.asarray(offset, float)
        )

    def clip(self, value: str, low: Any, high: Any) -> str:
        return self.add(
            "Min", self.add("Max", value, np.asarray(low, float)), np.asarray(high, float)
        )

    def filled(self, value: str, fill: Any) -> str:
        return self.add("Where", self.add("IsNaN", value), np.float64(fill), value)

    def columns(self, matrix: str, places: Any) -> str:
        return self.add("Gather", matrix, np.asarray(places, dtype=np.int64), axis=1)
