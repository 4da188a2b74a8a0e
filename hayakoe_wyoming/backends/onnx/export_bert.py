"""Rewrites the published BERT graph to load and run faster, with the same numbers."""

import tempfile
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

from hayakoe_wyoming.backends.onnx.runtime import BERT_GRAPH
from hayakoe_wyoming.backends.onnx.sessions import Session, session_options
from hayakoe_wyoming.backends.onnx.weights import stored_in


def export_bert(published: Path, folder: Path) -> None:
    """Moving the weights out first, and optimising afterwards, halves the peak memory."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        unpacked = Path(scratch, BERT_GRAPH)
        _resave(published, unpacked, ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
        _resave(unpacked, folder / BERT_GRAPH, ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    path = folder / BERT_GRAPH
    plain, wanted = path.read_bytes(), _probe(path)
    model = onnx.load_model_from_string(plain)
    _narrow_position_tables(model.graph, folder)
    path.write_bytes(model.SerializeToString())
    # Sources export BERT in their own ways, so the rewrite stays only if it changes nothing.
    with suppress(Exception):
        if np.array_equal(_probe(path), wanted):
            return
    path.write_bytes(plain)


def _probe(path: Path) -> np.ndarray:
    ids = np.arange(1, 13)[None]
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
    return next(iter(Session(path, 1, is_optimised=True).run(inputs).values()))


def _resave(source: Path, target: Path, level: ort.GraphOptimizationLevel) -> None:
    options = session_options(1)
    options.graph_optimization_level = level
    options.enable_cpu_mem_arena = False
    options.optimized_model_filepath = str(target)
    weights = target.with_suffix(".weights").name
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", weights
    )
    options.add_session_config_entry("session.disable_prepacking", "1")
    ort.InferenceSession(source, options, ["CPUExecutionProvider"])


def _narrow_position_tables(graph: onnx.GraphProto, folder: Path) -> None:
    """DeBERTa scores all 512 relative positions, then picks the few that the sentence has.

    Wherever the graph reads `GatherElements(x · Tile(table)ᵀ, Expand(places))`, cut the table to
    the range of `places` first. The Tile copies it for each sentence of a batch; we run one.
    """
    tables = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 3}
    tiled = {
        n.output[0]: n.input[0] for n in graph.node if n.op_type == "Tile" and n.input[0] in tables
    }
    maker = {output: node for node in graph.node for output in node.output}
    for node in graph.node:
        node.input[:] = [tiled.get(name, name) for name in node.input]
    for gather in [node for node in graph.node if node.op_type == "GatherElements"]:
        product, expand = (maker.get(name, onnx.NodeProto()) for name in gather.input)
        is_match = (product.op_type, expand.op_type) == ("FusedMatMul", "Expand")
        if is_match and product.input[1] in tables:
            # With positions outermost, the part in use is a few pages and not the whole table.
            table = numpy_helper.to_array(deepcopy(tables[product.input[1]]), str(folder))
            product.input[1] = f"{gather.output[0]}/by_position"
            stored = stored_in(folder / "positions.weights", product.input[1], table.swapaxes(0, 1))
            graph.initializer.append(stored)
            graph.node.extend(_narrowing(expand, product, gather))  # ONNX Runtime sorts them
    graph.initializer.append(numpy_helper.from_array(np.array([1], np.int64), "one"))
    used = {name for node in graph.node for name in node.input}
    for node in [node for node in graph.node if node.op_type in ("Tile", "Expand")]:
        if node.output[0] not in used:
            graph.node.remove(node)


def _narrowing(
    expand: onnx.NodeProto, product: onnx.NodeProto, gather: onnx.NodeProto
) -> list[onnx.NodeProto]:
    """Returns new nodes, and points `product` and `gather` at them."""
    nodes: list[onnx.NodeProto] = []

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{gather.output[0]}/narrow_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    places, shape = expand.input
    first, last = (node(end, places, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
    bounds = node("Mul", first, "one"), node("Add", last, "one")
    product.input[1] = node("Transpose", node("Slice", product.input[1], *bounds), perm=[1, 0, 2])
    gather.input[1] = node("Expand", node("Sub", places, first), shape)
    return nodes
