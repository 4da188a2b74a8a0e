"""Writes an ONNX graph whose weights lie in a file of their own, to be mapped from disk."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import helper, numpy_helper

_OPSET = 20
_IR_VERSION = 9
_INLINE_BYTES = 1024
_ALIGNMENT = 4096


class Graph:
    """Weights go to disk as they come, so building holds only one layer at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._weights_path = path.with_suffix(".weights")
        self._weights_path.write_bytes(b"")
        self._graph = onnx.GraphProto(name=path.stem)
        self._known: dict[object, str] = {}

    def input(self, name: str, dtype: DTypeLike, *shape: int | None) -> str:
        if all(known.name != name for known in self._graph.input):
            kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            self._graph.input.append(helper.make_tensor_value_info(name, kind, shape or None))
        return name

    def floats(self, value: ArrayLike) -> str:
        return self._constant(np.asarray(value, np.float32))

    def integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Asking twice for the same node gives the same one."""
        key = (operator, inputs, repr(attributes))
        if key not in self._known:
            output = self._known[key] = f"{operator}_{len(self._graph.node)}"
            node = helper.make_node(operator, inputs, [output], output, **attributes)
            self._graph.node.append(node)
        return self._known[key]

    def split(self, name: str, count: int) -> list[str]:
        """Along the first axis."""
        parts = [f"{name}_{index}" for index in range(count)]
        self._graph.node.append(helper.make_node("Split", [name], parts, num_outputs=count))
        return parts

    def save(self, outputs: Iterable[str]) -> None:
        for name in outputs:
            output = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            self._graph.output.append(output)
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)
        self._path.write_bytes(model.SerializeToString())

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        if value.nbytes > _INLINE_BYTES:
            self._graph.initializer.append(stored_in(self._weights_path, name, value))
            return name
        key = (value.dtype, value.shape, value.tobytes())
        if key not in self._known:
            self._known[key] = name
            self._graph.initializer.append(numpy_helper.from_array(value, name))
        return self._known[key]


def stored_in(path: Path, name: str, value: NDArray[Any]) -> onnx.TensorProto:
    """Appends a tensor to a file of weights."""
    with path.open("ab") as file:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        place = {"location": path.name, "offset": file.tell()}
        place["length"] = file.write(value.tobytes())
    return onnx.TensorProto(
        name=name,
        dims=value.shape,
        data_type=helper.np_dtype_to_tensor_dtype(value.dtype),
        data_location=onnx.TensorProto.EXTERNAL,
        external_data=[
            onnx.StringStringEntryProto(key=key, value=str(entry)) for key, entry in place.items()
        ],
    )
