import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices.checkpoint import Checkpoint

DIRECTION = np.array([[[3, 0], [0, 4]], [[0, 2], [0, 0]]])
MAGNITUDE = np.array([[[10]], [[3]]])
WEIGHT = np.array([[[6, 0], [0, 8]], [[0, 3], [0, 0]]])


@pytest.fixture
def checkpoint(tmp_path):
    def make(tensors, dtype=np.float32):
        path = tmp_path / "声.safetensors"
        save_file({name: np.asarray(t).astype(dtype) for name, t in tensors.items()}, path)
        return Checkpoint(path)

    return make


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize(
    "tensors",
    [
        {"c.weight": WEIGHT},
        {"c.weight_g": MAGNITUDE, "c.weight_v": DIRECTION},
        {
            "c.parametrizations.weight.original0": MAGNITUDE,
            "c.parametrizations.weight.original1": DIRECTION,
        },
    ],
)
def test_every_spelling_and_type_gives_the_same_weight(checkpoint, tensors, dtype):
    weight = checkpoint(tensors, dtype).tensor("c.weight", (2, None, 2))
    assert weight.dtype == np.float32
    np.testing.assert_array_equal(weight, WEIGHT)


@pytest.mark.parametrize(
    ("tensors", "dtype", "cause"),
    [
        ({"d.weight": WEIGHT}, np.float32, "no tensor c.weight"),
        ({"c.weight_v": DIRECTION}, np.float32, "no tensor c.weight_g"),
        ({"c.weight": WEIGHT[:1]}, np.float32, r"c.weight has shape \[1, 2, 2\].*\[2, any, 2\]"),
        ({"c.weight": WEIGHT[0]}, np.float32, "c.weight has shape"),
        ({"c.weight": WEIGHT + np.inf}, np.float16, "c.weight .*not finite"),
        ({"c.weight_g": MAGNITUDE, "c.weight_v": 0 * DIRECTION}, np.float32, "not finite"),
        ({"c.weight": WEIGHT}, np.int8, "c.weight is I8"),
    ],
)
def test_a_bad_tensor_is_named_with_its_file(checkpoint, tensors, dtype, cause):
    with pytest.raises(ModelError, match=f"声.safetensors.*{cause}"):
        checkpoint(tensors, dtype).tensor("c.weight", (2, None, 2))


def test_bfloat16_is_read_where_nothing_has_imported_the_type(checkpoint):
    code = (
        "import pathlib, sys; from hayakoe_wyoming.voices.checkpoint import Checkpoint;"
        "print(Checkpoint(pathlib.Path(sys.argv[1])).tensor('t', (1,)))"
    )
    path = checkpoint({"t": [1.5]}, ml_dtypes.bfloat16).path
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "[1.5]\n"


def test_a_file_that_is_cut_short_while_open_is_an_error_not_a_crash(checkpoint):
    opened = checkpoint({"big": np.ones(100_000)})
    os.truncate(opened.path, 200)
    with pytest.raises(ModelError, match="changed while tensor big"):
        opened.tensor("big", (None,))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"gone\.safetensors cannot be read"):
        Checkpoint(tmp_path / "gone.safetensors")
