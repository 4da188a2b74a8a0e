"""Rewrites the published BERT graph to load and run faster, with the same numbers."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

from hayakoe_wyoming.backends.onnx.runtime import BERT_GRAPH
from hayakoe_wyoming.backends.onnx.sessions import session_options


def export_bert(published: Path, folder: Path) -> None:
    """Moving the weights out first, and optimising afterwards, halves the peak memory."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        unpacked = Path(scratch, BERT_GRAPH)
        _resave(published, unpacked, ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
        _resave(unpacked, folder / BERT_GRAPH, ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    model = onnx.load(folder / BERT_GRAPH, load_external_data=False)
    _narrow_position_tables(model.graph)
    (folder / BERT_GRAPH).write_bytes(model.SerializeToString())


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


def _narrow_position_tables(graph: onnx.GraphProto) -> None:
    """DeBERTa scores all 512 relative positions, then picks the few that the sentence has.

    Wherever the graph reads `GatherElements(x · Tile(table)ᵀ, Expand(places))`, cut the table to
    the range of `places` first. A graph of any other form is left as it is.
    """
    maker = {output: node for node in graph.node for output in node.output}
    uses = [name for node in graph.node for name in node.input]
    tables = {tensor.name for tensor in graph.initializer if len(tensor.dims) == 3}

    def made_by(name: str, operator: str) -> onnx.NodeProto | None:
        node = maker.get(name)
        return node if node and node.op_type == operator else None

    added = []
    for gather in graph.node:
        if gather.op_type != "GatherElements" or _attribute(gather, "axis") not in (-1, 2):
            continue
        product = made_by(gather.input[0], "FusedMatMul")
        tile = product and made_by(product.input[1], "Tile")
        expand = made_by(gather.input[1], "Expand")
        if not (product and tile and expand and tile.input[0] in tables):
            continue
        is_transposed = _attribute(product, "transB") and not _attribute(product, "transBatchB")
        if is_transposed and all(uses.count(node.output[0]) == 1 for node in (product, tile)):
            added += _narrowing(tile.input[0], expand, product, gather)
    graph.initializer.append(numpy_helper.from_array(np.array([1], np.int64), "one"))
    graph.node.extend(added)  # ONNX Runtime sorts the nodes itself
    unused = {node.output[0] for node in graph.node if node.op_type in ("Tile", "Expand")}
    unused -= {name for node in graph.node for name in node.input}
    for node in [node for node in graph.node if node.output[0] in unused]:
        graph.node.remove(node)


def _narrowing(
    table: str, expand: onnx.NodeProto, product: onnx.NodeProto, gather: onnx.NodeProto
) -> list[onnx.NodeProto]:
    """Points `product` and `gather` at new nodes. The Tile goes: we run one sentence at a time."""
    nodes: list[onnx.NodeProto] = []

    def node(operator: str, *inputs: str, keepdims: int | None = None) -> str:
        name = f"{gather.output[0]}/narrow_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], name, keepdims=keepdims))
        return name

    places, shape = expand.input
    first, last = (node(end, places, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
    bounds = node("Mul", first, "one"), node("Add", last, "one")
    product.input[1] = node("Slice", table, *bounds, "one")
    gather.input[1] = node("Expand", node("Sub", places, first), shape)
    return nodes


def _attribute(node: onnx.NodeProto, name: str) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), 0)
