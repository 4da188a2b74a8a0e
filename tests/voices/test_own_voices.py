"""Folders and .aivm files that users put on the host."""

import io
import os
import pickle
import shutil
import zipfile

import numpy as np
import pytest

from hayakoe_wyoming.errors import DownloadError, ModelError, UnknownVoiceError
from hayakoe_wyoming.voices.catalogue import CATALOGUE, DEFAULT_VOICE, Terms
from hayakoe_wyoming.voices.checkpoint import Checkpoint
from hayakoe_wyoming.voices.library import Library
from hayakoe_wyoming.voices.voice import read_voice
from tests.voices.samples import (
    STYLE_VECTORS,
    WEIGHTS,
    aivm,
    config,
    hayakoe_files,
    voice_files,
    weights,
    write,
)


def npy(array, **options):
    np.save(buffer := io.BytesIO(), array, **options)
    return buffer.getvalue()


def torch_zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({}))
    return buffer.getvalue()


def test_a_folder_appears_and_goes_without_a_restart(library, data):
    assert library.scan().voices == {}
    write(data / "voices", voice_files("mine"))
    voice = library.scan().voices["mine"]
    assert voice.styles == {"Neutral": 0, "Happy": 1, "Sad": 2}
    assert voice.size_bytes == len(WEIGHTS)
    assert not voice.removable
    np.testing.assert_array_equal(voice.style_vectors, np.load(io.BytesIO(STYLE_VECTORS)))
    assert read_voice(voice.location, voice.name) == voice
    shutil.rmtree(voice.location)
    assert library.scan().voices == {}


def test_an_aivm_is_the_same_voice_with_its_own_names_and_terms(library, data):
    licence = "\n# Aivis Common Model License (ACML) 1.0\r\n\n本文"
    file = aivm(name="テスト 声", creators=["A", "B"], license=licence)
    write(data / "voices", voice_files("folder") | {"packed.aivm": file})
    folder, packed = (library.fetch(name) for name in ("folder", "packed"))
    assert packed.label == "テスト 声"
    assert packed.terms == Terms("Aivis Common Model License (ACML) 1.0", "A, B", "")
    assert list(packed.styles.items()) == [("ノーマル", 0), ("Happy", 1), ("Sad", 2)]
    assert packed.architecture == folder.architecture
    assert read_voice(packed.location, "packed") == packed
    np.testing.assert_array_equal(packed.style_vectors, folder.style_vectors)
    np.testing.assert_array_equal(
        *(
            Checkpoint(v.checkpoint).tensor("dec.ups.0.weight", (256, 128, 16))
            for v in (folder, packed)
        )
    )


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("私の 声\u3000二", "私の 声\u3000二"),
        ("す\u3099んた\u3099", "ずんだ"),
        ("night:soft", "night_soft"),
        ("v1.2", "v1.2"),
        ("unzipped/model_assets/inner", "inner"),
    ],
)
def test_a_voice_is_named_after_its_folder(library, data, folder, name):
    write(data / "voices", voice_files(folder))
    assert list(library.scan().voices) == [name]
    assert library.fetch(folder.rpartition("/")[2]).name == name


def test_the_highest_step_is_used_and_clutter_is_ignored(library, data):
    clutter = ["a_e9_s900", "z_e1_s20", "._a_e99_s9900", "D_99999"]
    files = {f"{name}.safetensors": b"" for name in clutter} | {"a.onnx": b"", "G_1.pth": b""}
    files |= {"v.safetensors": None, "a_e10_s1000.safetensors": WEIGHTS}
    beside = {"a.zip": b"", "a.aivmx": b"", "__MACOSX/a/config.json": b"", "notes.txt": b""}
    write(data / "voices", voice_files("a", files) | beside)
    scan = library.scan()
    assert scan.voices["a"].checkpoint.name == "a_e10_s1000.safetensors"
    assert scan.problems == {}


def test_several_speakers(library, data):
    files = {
        "config.json": config(data={"n_speakers": 2, "spk2id": {"弟": 1, "姉": 0}}),
        "v.safetensors": weights({"emb_g.weight": np.ones((2, 64), np.float16)}),
    }
    write(data / "voices", voice_files("two", files))
    assert list(library.fetch("two").speakers.items()) == [("姉", 0), ("弟", 1)]


def test_a_catalogue_voice_carries_its_label_and_terms(library, data):
    write(data / "voices", voice_files("tsukuyomi_chan"))
    voice = library.fetch("tsukuyomi_chan")
    assert voice.label == "つくよみちゃん"
    assert "夢前黎" in voice.terms.credit
    assert len(CATALOGUE) == 11
    assert DEFAULT_VOICE in CATALOGUE


def bad(changes):
    return lambda: voice_files("bad", changes)


def bad_weights(changes):
    return lambda: voice_files("bad", {"v.safetensors": weights(changes)})


BAD_VOICES = {
    r"v\.safetensors is cut off": bad({"v.safetensors": WEIGHTS[:5_000_000]}),
    r"v\.safetensors .*still being copied": bad({"v.safetensors": b""}),
    r"Wait, or copy it again": bad({"v.safetensors": WEIGHTS[:-9000] + bytes(9000)}),
    r"v\.safetensors is a pickle": bad({"v.safetensors": torch_zip()}),
    r"v\.safetensors is a Git LFS": bad({"v.safetensors": b"version https://git-lfs.github.com/"}),
    r"G_0\.pth is a pickle": bad({"v.safetensors": None, "G_0.pth": torch_zip()}),
    r"v\.onnx is ONNX only": bad({"v.safetensors": None, "v.onnx": b""}),
    r"bad has no \.safetensors": bad({"v.safetensors": None}),
    r"bad has no config\.json": bad({"config.json": None}),
    r"bad has no style_vectors\.npy": bad({"style_vectors.npy": None}),
    r"config\.json.*n_layers": bad({"config.json": config(model={"n_layers": 10**6})}),
    r"config\.json.*not a JP-Extra": bad({"config.json": config(version="2.4.1")}),
    r"config\.json.*Nanairo": bad({"config.json": config(data={"use_nanairo": True})}),
    r"emb_g\.weight has shape": bad({"config.json": config(model={"gin_channels": 512})}),
    r"emb_rel_k has shape": bad({"config.json": config(model={"n_heads": 4})}),
    r"more layers": bad({"config.json": config(model={"n_layers": 3})}),
    r"safetensors.*not a JP-Extra": bad_weights({"enc_p.ja_bert_proj.weight": np.ones(1)}),
    r"no tensor dec\.conv_pre\.weight": bad_weights({"dec.conv_pre.weight": None}),
    r"npy.*needs 3": bad({"style_vectors.npy": npy(np.ones((2, 256)))}),
    r"npy.*\(3, 128\)": bad({"style_vectors.npy": npy(np.ones((3, 128)))}),
    r"npy.*not finite": bad({"style_vectors.npy": npy(np.full((3, 256), np.nan))}),
    r"npy.*Object arrays": bad({"style_vectors.npy": npy(np.array([{}]), allow_pickle=True)}),
    r"npy.*EOF": bad({"style_vectors.npy": STYLE_VECTORS[:1000]}),
    r"npy has unusable": bad({"style_vectors.npy": STYLE_VECTORS.replace(b"}", b"(", 1)}),
    r"bad\.aivmx is ONNX only.*Get the \.aivm file": lambda: {"bad.aivmx": b"onnx"},
    r"bad\.zip is an archive": lambda: {"bad.zip": b""},
    r"bad\.aivm is cut off": lambda: {"bad.aivm": aivm()[:-1]},
    r"bad\.aivm has no usable AIVM metadata": lambda: {"bad.aivm": WEIGHTS},
    r"bad\.aivm: .*not a JP-Extra": lambda: {"bad.aivm": aivm(config(version="2.4.1"))},
}


@pytest.mark.parametrize("message", BAD_VOICES)
def test_a_bad_voice_gets_one_message_and_the_others_work(library, data, caplog, message):
    write(data / "voices", voice_files("good") | BAD_VOICES[message]())
    library.scan()
    scan = library.scan()
    assert list(scan.voices) == ["good"]
    assert caplog.messages == [scan.problems["bad"]]
    assert "\n" not in scan.problems["bad"]
    with pytest.raises(ModelError, match=message):
        library.fetch("bad")


def test_a_voice_appears_once_its_copy_is_complete(library, data):
    write(data / "voices", voice_files("slow", {"v.safetensors": WEIGHTS[:1000]}))
    assert list(library.scan().problems) == ["slow"]
    write(data / "voices", {"slow/v.safetensors": WEIGHTS})
    scan = library.scan()
    assert (list(scan.voices), scan.problems) == (["slow"], {})


@pytest.mark.parametrize("name", ["open-jtalk-mei", "a\nb", os.fsdecode("声".encode("cp932"))])
def test_an_unusable_name_is_a_problem_that_can_be_shown(library, data, name):
    write(data / "voices", voice_files(name))
    scan = library.scan()
    assert scan.voices == {}
    assert b"Rename it" in "".join([*scan.problems, *scan.problems.values()]).encode()


def test_only_a_changed_voice_is_read_again_and_its_fingerprint_changes(library, data):
    write(data / "voices", voice_files("a") | voice_files("b"))
    untouched, seen = library.fetch("b"), {library.fetch("a").fingerprint}
    for name, content in {
        "config.json": config(data={"add_blank": False}),
        "style_vectors.npy": npy(np.ones((3, 256), np.float32)),
        "v.safetensors": WEIGHTS[:-2] + b"\0\0",
    }.items():
        write(data / "voices/a", {name: content})
        seen.add(library.fetch("a").fingerprint)
    assert len(seen) == 4
    assert all(fingerprint.isalnum() for fingerprint in seen)
    assert library.fetch("b") is untouched


def test_further_folders_and_a_clash_of_names(data, tmp_path):
    write(data / "voices", voice_files("same"))
    more = write(tmp_path / "more", {"same.aivm": aivm()})
    single = write(tmp_path / "single", voice_files())
    (more / "loop").symlink_to(more / "loop")
    scan = Library(data, voices_dirs=[more, single, tmp_path / "typo"]).scan()
    assert {name: voice.location for name, voice in scan.voices.items()} == {
        "same": data / "voices/same",
        "single": single,
    }
    assert "is hidden by" in scan.problems.pop(str(more / "same.aivm"))
    assert "cannot be read" in scan.problems.pop(str(tmp_path / "typo"))
    assert scan.problems == {}


def test_a_folder_source_is_used_where_it_lies(data, tmp_path, hub):
    source = write(tmp_path / "source", hayakoe_files("a"))
    library = Library(data, str(source))
    assert library.fetch("a").location == source / "pytorch/speakers/a"
    assert library.scan().problems == {}
    assert library.fetch_bert("onnx").model == source / "onnx/bert/q8/bert_q8.onnx"
    assert library.bert("torch").model == source / "pytorch/bert/fp32"
    with pytest.raises(UnknownVoiceError, match=r"no voice named 'b'\. It has: a\."):
        library.fetch("b")
    assert hub.requests == []
    assert not data.exists()


def test_a_folder_source_may_be_mounted_later(data, tmp_path):
    library = Library(data, str(tmp_path / "share"))
    with pytest.raises(DownloadError, match="share cannot be read"):
        library.fetch("a")
    write(tmp_path / "share", voice_files("a"))
    assert library.fetch("a").name == "a"


def test_a_folder_of_too_many_files_is_refused(library, data, monkeypatch):
    monkeypatch.setattr("hayakoe_wyoming.voices.source.MAX_ENTRIES", 5)
    write(data / "voices", {f"{number}.wav": b"" for number in range(6)})
    assert "holds over 5 files" in library.scan().problems[str(data / "voices")]
