import shutil

import pytest

from hayakoe_wyoming.voices.library import Library
from tests.hub import Hub


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """Every test has it, so that none can reach the real Hub."""
    with Hub() as server:
        server.attach(monkeypatch)
        yield server


@pytest.fixture(autouse=True)
def _free_disk(tmp_path):
    yield
    shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def library(data):
    return Library(data)
