"""DeBERTa scores all 512 relative positions, then picks the few that the sentence has.

Wherever the graph reads `GatherElements(x · Tile(table)ᵀ, Expand(places))`, this cuts the table to
the range of `places` first. The Tile copies it for each sentence of a batch; we run one.
"""

from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from hayakoe_wyoming.backends.onnx.weights import stored_in

_ALL_TABLES = "positions"


def narrow_position_tables(graph: onnx.GraphProto, folder: Path) -> None:
    tables = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 3}
    tiled = {
        n.output[0]: n.input[0] for n in graph.node if n.op_type == "Tile" and n.input[0] in tables
    }
    maker = {output: node for node in graph.node for output in node.output}
    for node in graph.node:
        node.input[:] = [tiled.get(name, name) for name in node.input]
    editor, found = _Editor(graph), list[np.ndarray]()
    for gather in [node for node in graph.node if node.op_type == "GatherElements"]:
        product, expand = (maker.get(name, onnx.NodeProto()) for name in gather.input)
        is_match = (product.op_type, expand.op_type) == ("FusedMatMul", "Expand")
        if is_match and product.input[1] in tables:
            table = numpy_helper.to_array(deepcopy(tables[product.input[1]]), str(folder))
            heads = range(start := sum(map(len, found)), start + len(table))
            _narrow(editor, heads, expand, product, gather)
            found.append(table)
    if found:
        # With positions outermost, the part in use is one small stretch of the file.
        by_position = np.concatenate([table.swapaxes(0, 1) for table in found], axis=1)
        graph.initializer.append(stored_in(folder / "positions.weights", _ALL_TABLES, by_position))


class _Editor:
    """Adds each node or pair of integers once. ONNX Runtime sorts the nodes."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._names: dict[object, str] = {}

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        if (key := (operator, inputs)) not in self._names:
            name = self._names[key] = f"narrow_{len(self._names)}"
            self._graph.node.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return self._names[key]

    def pair(self, *values: int) -> str:
        if values not in self._names:
            name = self._names[values] = f"narrow_{len(self._names)}"
            self._graph.initializer.append(numpy_helper.from_array(np.array(values), name))
        return self._names[values]


def _narrow(
    editor: _Editor,
    heads: range,
    expand: onnx.NodeProto,
    product: onnx.NodeProto,
    gather: onnx.NodeProto,
) -> None:
    node, pair = editor.node, editor.pair
    places, shape = expand.input
    first, last = (node(end, places, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
    starts = node("Add", node("Mul", first, pair(1, 0)), pair(0, heads.start))
    stops = node("Add", node("Mul", last, pair(1, 0)), pair(1, heads.stop))
    product.input[1] = node("Slice", _ALL_TABLES, starts, stops)
    others = [attribute for attribute in product.attribute if attribute.name != "transBatchB"]
    del product.attribute[:]
    product.attribute.extend([*others, helper.make_attribute("transBatchB", 1)])
    gather.input[1] = node("Expand", node("Sub", places, first), shape)
