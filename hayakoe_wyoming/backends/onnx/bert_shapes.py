"""Most of BERT's nodes work out the same few shapes again in every layer. Once is enough."""

from collections.abc import Hashable, Mapping

import onnx
from onnx import numpy_helper


def shape_names(graph: onnx.GraphProto) -> list[str]:
    return [node.output[0] for node in graph.node if node.op_type == "Shape"]


def merge_repeats(graph: onnx.GraphProto, shapes: Mapping[str, Hashable]) -> None:
    """`shapes` has what each of `shape_names` was in trials. The nodes must be in order."""
    first_of: dict[Hashable, str] = {}
    same_as: dict[str, str] = {}
    for tensor in graph.initializer:
        if not tensor.external_data:
            content = tensor.data_type, *tensor.dims, numpy_helper.to_array(tensor).tobytes()
            same_as[tensor.name] = first_of.setdefault(content, tensor.name)
    for node in graph.node:
        node.input[:] = [same_as.get(name, name) for name in node.input]
        attributes = sorted(attribute.SerializeToString() for attribute in node.attribute)
        for index, name in enumerate(node.output):
            recipe = node.op_type, index, len(node.output), *node.input, *attributes
            if name:  # an output that is left out has none
                same_as[name] = first_of.setdefault(shapes.get(name, recipe), name)


def drop_unread(graph: onnx.GraphProto) -> None:
    """The nodes may be in any order."""
    makers = {name: node for node in graph.node for name in node.output if name}
    read, waiting = set(), [output.name for output in graph.output]
    while waiting:
        if (name := waiting.pop()) not in read:
            read.add(name)
            waiting += makers[name].input if name in makers else []
    for index in reversed(range(len(graph.node))):
        if not read.intersection(filter(None, graph.node[index].output)):
            del graph.node[index]
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in read:
            del graph.initializer[index]
