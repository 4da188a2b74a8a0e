"""Records a stage as ONNX nodes and compiled layers, and saves it as runs of each in turn."""

import json
import zlib
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import helper, numpy_helper

from hayakoe_wyoming.backends.kernels.call import Kernel
from hayakoe_wyoming.backends.kernels.compiler import compile_kernels
from hayakoe_wyoming.backends.kernels.cpu import Cpu
from hayakoe_wyoming.backends.kernels.plan import Layer
from hayakoe_wyoming.backends.onnx.program import Files
from hayakoe_wyoming.backends.onnx.weights import append, stored_in

_OPSET = 20
_IR_VERSION = 9
_INLINE_BYTES = 1024

Step = onnx.NodeProto | Layer


class Graph:
    """Weights go to disk as they come, so building holds only one layer at a time."""

    def __init__(self, path: Path, cpu: Cpu) -> None:
        self.cpu = cpu
        self._files = Files(path)
        self._files.weights.write_bytes(b"")
        self._steps: list[Step] = []
        self._kernels: list[Kernel] = []
        self._inputs: dict[str, onnx.ValueInfoProto] = {}
        self._constants: dict[str, onnx.TensorProto] = {}
        self._known: dict[object, str] = {}

    def input(self, name: str, dtype: DTypeLike, *shape: int | None) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs[name] = helper.make_tensor_value_info(name, kind, shape)
        return name

    def floats(self, value: ArrayLike) -> str:
        return self._constant(np.asarray(value, np.float32))

    def integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Asking twice for the same node gives the same one."""
        key = (operator, inputs, repr(attributes))
        if key not in self._known:
            output = self._known[key] = f"{operator}_{len(self._steps)}"
            self._steps.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return self._known[key]

    def layer(self, kernel: Kernel, weights: ArrayLike, x: str, dilation: int = 1) -> Layer:
        self._kernels.append(kernel)
        offset = append(self._files.weights, np.asarray(weights, np.float32))
        return self._add(Layer(kernel.layout, offset, dilation, x, (), ""))

    def with_addend(self, layer: Layer, addend: str) -> Layer:
        """A new layer. The old one is saved only if something else reads it."""
        return self._add(layer._replace(addends=(*layer.addends, addend)))

    def position(self, layer: Layer) -> int:
        return int(layer.y.removeprefix("layer_"))

    def save(self, outputs: Sequence[str]) -> None:
        steps, needed = [], set(outputs)
        for step in reversed(self._steps):
            if _made(step) in needed:
                steps.append(step)
                needed.update(_read(step))
        runs = [list(run) for _, run in groupby(reversed(steps), type)]
        parts = []
        for index, run in enumerate(runs):
            later = {name for rest in runs[index + 1 :] for step in rest for name in _read(step)}
            results = [name for name in map(_made, run) if name in later or name in outputs]
            if nodes := [step for step in run if not isinstance(step, Layer)]:
                self._files.graph(index).write_bytes(self._model(nodes, results))
            parts.append({"layers": [] if nodes else run, "outputs": results})
        machine_code = compile_kernels(self._kernels, self.cpu)
        self._files.code.write_bytes(machine_code)
        checks = {"code": zlib.crc32(machine_code), "weights": self._files.weights.stat().st_size}
        self._files.plan.write_text(json.dumps({"parts": parts, "outputs": outputs, **checks}))

    def _model(self, nodes: Sequence[onnx.NodeProto], outputs: Iterable[str]) -> bytes:
        made = set(map(_made, nodes))
        read = sorted({name for node in nodes for name in node.input} - made)
        inputs = [self._inputs.get(n) or _rows(n) for n in read if n not in self._constants]
        constants = [self._constants[name] for name in read if name in self._constants]
        graph = helper.make_graph(nodes, "part", inputs, [*map(_rows, outputs)], constants)
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def _add(self, layer: Layer) -> Layer:
        self._steps.append(named := layer._replace(y=f"layer_{len(self._steps)}"))
        return named

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        if value.nbytes > _INLINE_BYTES:
            self._constants[name] = stored_in(self._files.weights, name, value)
            return name
        key = (value.dtype, value.shape, value.tobytes())
        if key not in self._known:
            self._known[key] = name
            self._constants[name] = numpy_helper.from_array(value, name)
        return self._known[key]


def _made(step: Step) -> str:
    return step.y if isinstance(step, Layer) else step.output[0]


def _read(step: Step) -> Sequence[str]:
    return [step.x, *step.addends] if isinstance(step, Layer) else step.input


def _rows(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, None])
