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
scores (float[H, T, 8] query, int64[T, T] places, int64[3] repeats, int64[3] shape)
    => (float[H, T, T] picked) {
    tiled = Tile(table, repeats)
    turned = Transpose<perm = [0, 2, 1]>(tiled)
    all = MatMul(query, turned)
    expanded = Expand(places, shape)
    picked = GatherElements<axis = -1>(all, expanded)
}"""


def test_position_tables_are_narrowed_without_changing_a_number(tmp_path):
    random = np.random.default_rng(0)
    model = parser.parse_model(POSITION_SCORES)
    table = random.standard_normal((2, 512, 8), np.float32)
    model.graph.initializer.append(numpy_helper.from_array(table, "table"))
    onnx.save(model, tmp_path / "published.onnx")
    export_bert(tmp_path / "published.onnx", tmp_path)
    operators = [node.op_type for node in onnx.load(tmp_path / "bert.onnx").graph.node]
    assert "Slice" in operators
    assert "Tile" not in operators
    inputs = {
        "query": random.standard_normal((2, 9, 8), np.float32),
        "places": 256 + np.subtract.outer(np.arange(9), np.arange(9)),
        "repeats": np.array([1, 1, 1]),
        "shape": np.array([2, 9, 9]),
    }
    before, after = (
        ort.InferenceSession(tmp_path / name).run(None, inputs)[0]
        for name in ("published.onnx", "bert.onnx")
    )
    assert np.array_equal(before, after)


def test_a_line_separator_in_the_vocabulary_shifts_no_id(source):
    ids = Vocabulary(source / "bert/tokenizer/vocab.txt").encode("雨鬱.")
    assert ids.tolist() == [1, VOCABULARY.index("雨"), 3, VOCABULARY.index("."), 2]


def test_another_file_is_not_taken_for_the_vocabulary(tmp_path):
    (tmp_path / "vocab.txt").write_text("<html>")
    with pytest.raises(ModelError, match="not BERT's vocabulary"):
        Vocabulary(tmp_path / "vocab.txt")
