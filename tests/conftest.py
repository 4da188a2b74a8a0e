import dataclasses
import os
import shutil

import pytest

from hayakoe_wyoming import Engine, Setup
from tests import models


def pytest_configure():
    # No test may reach the real Hub or the user's own data by accident. Nothing serves port 9.
    os.environ["REAL_HF_ENDPOINT"] = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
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
def engine(setup):
    with Engine(setup) as engine:
        yield engine


@pytest.fixture
def make_engine(own_setup):
    engines = []

    def make(**changes):
        engines.append(Engine(dataclasses.replace(own_setup, **changes)))
        return engines[-1]

    yield make
    for engine in engines:
        engine.close()
