"""Downloads through the real boto3, from moto's server."""

import os
import sys
import uuid

import boto3
import pytest
from moto.server import ThreadedMotoServer

from hayakoe_wyoming.errors import DownloadError, SettingsError, UnknownVoiceError
from hayakoe_wyoming.voices.library import Library
from tests.voices.samples import WEIGHTS, aivm, hayakoe_files, voice_files


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch):
    """Fills a new bucket and gives its URI."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(name, value)

    def fill(files):
        client, name = boto3.Session().client("s3"), uuid.uuid4().hex
        client.create_bucket(Bucket=name)
        for key, content in files.items():
            client.put_object(Bucket=name, Key=key, Body=content)
        return f"s3://{name}"

    return fill


def test_a_prefix_in_hayakoes_layout(bucket, data, hub):
    files = {f"tts/{path}": content for path, content in hayakoe_files("声 a").items()}
    uri = bucket(files | {"tts/": b"", "tts2/other.aivm": b""})
    library = Library(data, f"{uri}/tts/")
    assert library.fetch("声 a").checkpoint.read_bytes() == WEIGHTS
    assert library.fetch_bert("onnx").model.read_bytes() == b"onnx bert"
    with pytest.raises(UnknownVoiceError):
        library.fetch("other")
    assert hub.requests == []


def test_one_file_or_one_folder(bucket, library):
    uri = bucket({"a.aivm": aivm()} | voice_files("x/b"))
    assert [voice.name for voice in library.add(f"{uri}/a.aivm")] == ["a"]
    assert [voice.name for voice in library.add(f"{uri}/x/b")] == ["b"]


def test_an_interrupted_download_goes_on(bucket, data):
    library, reports = Library(data, bucket(voice_files("a"))), []

    def interrupt(name, done, total):
        if done > 1e6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.fetch("a", interrupt)
    voice = library.fetch("a", lambda *report: reports.append(report))
    assert voice.checkpoint.read_bytes() == WEIGHTS
    assert min(done for name, done, _ in reports if name == "v.safetensors") > 1e6


def test_a_missing_bucket(bucket, library):
    with pytest.raises(DownloadError, match="NoSuchBucket"):
        library.add("s3://nothing")


def test_without_the_extra(bucket, library, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    monkeypatch.delitem(sys.modules, "hayakoe_wyoming.voices.s3", raising=False)
    with pytest.raises(SettingsError, match=r"hayakoe-wyoming\[s3\]"):
        library.add("s3://bucket")
