import dataclasses
import os
import shutil

import pytest

from hayakoe_wyoming import Engine, Setup
from hayakoe_wyoming.backends.onnx.backend import OnnxBackend
from hayakoe_wyoming.voices.library import Library
from tests import models


def pytest_configure():
    # No test may reach the real Hub by accident. Nothing serves port 9.
    if "HAYAKOE_LISTEN" not in os.environ:
        os.environ["HF_ENDPOINT"] = "http://127.0.0.1:9"


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A folder source with `test-voice`, `seeded` and a tiny BERT."""
    folder = tmp_path_factory.mktemp("source")
    yield models.write_source(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def setup(source, tmp_path_factory):
    """Its data folder is shared, and has `test-voice` prepared."""
    data = tmp_path_factory.mktemp("data")
    setup = Setup(["test-voice"], data, source=str(source), device="cpu", threads=2, cache_mb=0)
    with Engine(setup) as engine:
        engine.prepare("test-voice")
    yield setup
    shutil.rmtree(data)


@pytest.fixture
def own_setup(setup, tmp_path):
    """A data folder of the test's own, with `test-voice` prepared."""
    shutil.copytree(setup.data_dir, tmp_path / "data", copy_function=os.link)
    yield dataclasses.replace(setup, data_dir=tmp_path / "data")
    shutil.rmtree(tmp_path / "data")


@pytest.fixture(scope="session")
def onnx_voices(setup):
    library = Library(setup.data_dir, setup.source)
    backend = OnnxBackend(setup.data_dir / "prepared", threads=2)
    bert = library.bert("onnx")
    return {name: backend.load(voice, bert) for name, voice in library.scan().voices.items()}


@pytest.fixture(scope="session")
def torch_source(source, tmp_path_factory):
    """`source` with a tiny DeBERTa too."""
    from tests.torch_models import write_lookalike_deberta  # takes seconds

    folder = tmp_path_factory.mktemp("torch") / "source"
    write_lookalike_deberta(shutil.copytree(source, folder, copy_function=os.link))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session", params=["onnx", "torch"])
def engine(request, setup):
    """Each backend in turn. Their BERTs differ a little, so their samples do too."""
    source = request.getfixturevalue("torch_source") if request.param == "torch" else setup.source
    with Engine(dataclasses.replace(setup, backend=request.param, source=str(source))) as engine:
        yield engine


@pytest.fixture
def make_engine(request, own_setup):
    """On the backend of `engine` in a test that has both, else on ONNX Runtime."""
    if "engine" in request.fixturenames:
        shared = request.getfixturevalue("engine").setup
        own_setup = dataclasses.replace(own_setup, backend=shared.backend, source=shared.source)
    engines = []

    def make(**changes):
        engines.append(Engine(dataclasses.replace(own_setup, **changes)))
        return engines[-1]

    yield make
    for engine in engines:
        engine.close()
