import numpy as np
import pytest

from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.recorder import Recorder
from hayakoe_wyoming.backends.onnx.sessions import Session
from hayakoe_wyoming.backends.onnx.toom_cook import POINT_LIMITS
from tests.sound import agreement_db


def direct(x, weight, bias, dilation):
    reach = weight.shape[2] // 2 * dilation
    padded = np.pad(x, [(reach, reach), (0, 0)])
    taps = range(weight.shape[2])
    return bias + sum(padded[tap * dilation :][: len(x)] @ weight[:, :, tap].T for tap in taps)


@pytest.mark.parametrize("width", [16, 32, 64, 160])
@pytest.mark.parametrize("kernel", [3, 5, 7, 11, 19])
def test_chained_convolutions_pad_with_zeros_at_every_length(tmp_path, width, kernel):
    random = np.random.default_rng(kernel)
    layers = [
        (
            random.normal(0, (width * kernel) ** -0.5, (width, width, kernel)),
            random.normal(size=width),
            d,
        )
        for d in (3, 1)
    ]
    graph = Graph(tmp_path / "graph.onnx")
    recorder = Recorder(graph, POINT_LIMITS[0])
    x = recorder.input("x", width)
    y = recorder.conv(recorder.leaky_relu(recorder.conv(x, *layers[0]), 0.1), *layers[1]) + x
    graph.save([y.as_rows().name])
    session = Session(tmp_path / "graph.onnx", 1)
    for length in (1, 2, 17, 18, 19, 60, 121):
        given = random.standard_normal((length, width), np.float32)
        middle = direct(given, *layers[0])
        wanted = direct(np.maximum(middle, middle * 0.1), *layers[1]) + given
        assert agreement_db(session.run({"x": given}, length)[0], wanted) > 60
