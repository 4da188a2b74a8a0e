import numpy as np
import onnx
import onnxruntime as ort
import pytest
from onnx import numpy_helper, parser

from hayakoe_wyoming.backends.onnx.export_bert import export_bert
from hayakoe_wyoming.backends.vocabulary import Vocabulary
from hayakoe_wyoming.errors import ModelError
from tests.models import VOCABULARY

# DeBERTa's content-to-position scores, as PyTorch exports them.
POSITION_SCORES = """
<ir_version: 8, opset_import: ["": 17]>
scores (int64[1, T] input_ids, int64[1, T] attention_mask) => (float[1, T, T] picked) {
    query = Gather(embeddings, input_ids)
    repeats = Shape(attention_mask)
    batch = Gather(repeats, zero)
    counts = Concat<axis = 0>(batch, ones)
    tiled = Tile(table, counts)
    size = Shape(tiled)
    turned = Transpose<perm = [0, 2, 1]>(tiled)
    all = MatMul(query, turned)
    column = Transpose(input_ids)
    distances = Sub(column, input_ids)
    middle = Gather(size, one)
    half = Div(middle, two)
    places = Add(distances, half)
    expanded = Expand(places, counts)
    picked = GatherElements<axis = -1>(all, expanded)
}"""


@pytest.mark.parametrize(("axis", "is_narrowed"), [("-1", True), ("1", False)])
def test_position_tables_are_narrowed_only_if_no_number_changes(tmp_path, axis, is_narrowed):
    random = np.random.default_rng(0)
    model = parser.parse_model(POSITION_SCORES.replace("axis = -1", f"axis = {axis}"))
    constants = {
        "table": random.standard_normal((1, 512, 8), np.float32),
        "embeddings": random.standard_normal((300, 8), np.float32),
        "zero": [0],
        "one": [1],
        "ones": [1, 1],
        "two": [2 if is_narrowed else 1000],
    }
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    onnx.save(model, tmp_path / "published.onnx")
    export_bert(tmp_path / "published.onnx", tmp_path)
    operators = [node.op_type for node in onnx.load(tmp_path / "bert.onnx").graph.node]
    assert ("Slice" in operators, "Tile" not in operators) == (is_narrowed, is_narrowed)
    ids = np.array([[3, 1, 4, 1, 5]])
    before, after = (
        ort.InferenceSession(tmp_path / name).run(None, {"input_ids": ids, "attention_mask": ids})
        for name in ("published.onnx", "bert.onnx")
    )
    assert np.array_equal(before, after)


# Two shapes are alike at every length, and a third only while the text is short.
SHAPES = """
<ir_version: 8, opset_import: ["": 17]>
shapes (int64[1, T] input_ids, int64[1, T] attention_mask) => (int64[2] total) {
    zero = Constant<value = int64[1] {0}>()
    one = Constant<value = int64[1] {1}>()
    most = Constant<value = int64[1] {128}>()
    start = Slice(input_ids, zero, most, one)
    first = Shape(input_ids)
    second = Shape(attention_mask)
    third = Shape(start)
    partial = Add(first, second)
    total = Add(partial, third)
}"""


def test_only_shapes_that_are_always_equal_are_merged(tmp_path):
    onnx.save(parser.parse_model(SHAPES), tmp_path / "published.onnx")
    export_bert(tmp_path / "published.onnx", tmp_path)
    assert [n.op_type for n in onnx.load(tmp_path / "bert.onnx").graph.node].count("Shape") == 2
    ids = np.ones((1, 200), np.int64)
    session = ort.InferenceSession(tmp_path / "bert.onnx")
    assert session.run(None, {"input_ids": ids, "attention_mask": ids})[0].tolist() == [3, 528]


def test_a_line_separator_in_the_vocabulary_shifts_no_id(source):
    ids = Vocabulary(source / "bert/tokenizer/vocab.txt").encode("雨鬱.")
    assert ids.tolist() == [1, VOCABULARY.index("雨"), 3, VOCABULARY.index("."), 2]


def test_another_file_is_not_taken_for_the_vocabulary(tmp_path):
    (tmp_path / "vocab.txt").write_text("<html>")
    with pytest.raises(ModelError, match="not BERT's vocabulary"):
        Vocabulary(tmp_path / "vocab.txt")
