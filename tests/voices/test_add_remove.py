import shutil

import pytest

from hayakoe_wyoming.errors import ModelError, UnknownVoiceError
from hayakoe_wyoming.voices.library import Library
from tests.voices.samples import (
    WEIGHTS,
    aivm,
    config,
    contents,
    hayakoe_files,
    voice_files,
    write,
)


@pytest.mark.parametrize(
    ("argument", "name", "checkpoint"),
    [
        ("声 A", "声 A", "v_s2.safetensors"),
        ("./声 A/", "声 A", "v_s2.safetensors"),
        ("声 A/config.json", "声 A", "v_s2.safetensors"),
        ("声 A/v.safetensors", "声 A", "v.safetensors"),
        ("B.AIVM", "B", "B.aivm"),
    ],
)
def test_what_is_added_is_copied_and_can_be_removed(
    library, data, tmp_path, monkeypatch, argument, name, checkpoint
):
    files = voice_files("声 A", {"v_s2.safetensors": WEIGHTS}) | {"B.AIVM": aivm()}
    theirs = write(tmp_path / "theirs", files)
    before = contents(theirs)
    monkeypatch.chdir(theirs)
    [voice] = library.add(argument)
    assert (voice.name, voice.removable) == (name, True)
    assert voice.checkpoint == data / "added" / name / checkpoint
    assert library.add(argument) == [voice]
    library.remove(name)
    assert library.scan().voices == {}
    assert not any(contents(data).values())
    assert contents(theirs) == before


def test_a_hayakoe_folder_brings_its_bert(library, tmp_path, hub):
    source = write(tmp_path / "source", hayakoe_files("a", "b"))
    assert [voice.name for voice in library.add(str(source))] == ["a", "b"]
    shutil.rmtree(source)
    assert library.fetch_bert("onnx").model.read_bytes() == b"onnx bert"
    assert library.bert("torch") is None
    assert hub.requests == []


def test_adding_never_replaces_another_voice(library, tmp_path):
    theirs = write(tmp_path / "a", voice_files())
    [first] = library.add(str(theirs))
    write(theirs, {"config.json": config(data={"add_blank": False})})
    with pytest.raises(ModelError, match="already named 'a'"):
        library.add(str(theirs))
    assert library.fetch("a") == first


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("gone.aivm", "no file or folder"),
        ("owner/repo", "hf://owner/repo"),
        ("empty", "holds no voice"),
        ("x.aivmx", r"Get the \.aivm file"),
        ("cut", r"theirs/cut/v\.safetensors is cut off"),
    ],
)
def test_a_bad_addition_leaves_nothing(library, data, tmp_path, monkeypatch, argument, message):
    files = voice_files("cut", {"v.safetensors": WEIGHTS[:-1]}) | {"x.aivmx": b"", "empty/x": b""}
    monkeypatch.chdir(write(tmp_path / "theirs", files))
    with pytest.raises(ModelError, match=message):
        library.add(argument)
    assert not any(contents(data).values())


def test_uploads_take_the_name_that_is_given(library, tmp_path):
    upload = write(tmp_path / "tmp1", {"upload.aivm": aivm()} | voice_files("folder"))
    assert library.add_upload(upload / "upload.aivm", " 夜: 1 ").name == "夜_ 1"
    assert library.add_upload(upload / "folder", "朝").name == "朝"
    with pytest.raises(ModelError, match=r"^The upload holds several"):
        library.add_upload(upload, "both")
    shutil.rmtree(upload)
    assert set(library.scan().voices) == {"夜_ 1", "朝"}


def test_a_bad_upload_is_named_as_the_user_knows_it(library, tmp_path):
    upload = write(tmp_path / "tmp1", {"mine.aivm": aivm()[:-9]})
    with pytest.raises(ModelError, match=r"^mine\.aivm is cut off"):
        library.add_upload(upload / "mine.aivm", "mine")
    assert library.scan().problems == {}


@pytest.mark.parametrize(
    "name",
    ["", ".", "..", "../voices", "../voices/own", "a/b", "a\\b", ".partial", "a\0", "あ" * 99],
)
def test_a_name_never_becomes_a_path(library, data, tmp_path, hub, name):
    upload = write(tmp_path / "upload", voice_files())
    library.add_upload(upload, "added")
    write(data / "voices", voice_files("own"))
    before = contents(tmp_path)
    with pytest.raises(ModelError, match="cannot name a voice"):
        library.add_upload(upload, name)
    with pytest.raises(UnknownVoiceError):
        library.fetch(name)
    with pytest.raises(UnknownVoiceError):
        library.remove(name)
    assert contents(tmp_path) == before
    assert hub.requests == []


@pytest.mark.parametrize("name", ["own", "broken", "shared", "sourced"])
def test_users_files_are_never_removed(data, tmp_path, name):
    write(data / "voices", voice_files("own") | {"broken.aivm": b""})
    share = write(tmp_path / "share", voice_files("shared"))
    source = write(tmp_path / "source", voice_files("sourced"))
    before = contents(tmp_path)
    with pytest.raises(ModelError, match="never changed or deleted"):
        Library(data, str(source), [share]).remove(name)
    assert contents(tmp_path) == before
