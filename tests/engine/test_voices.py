"""Names, presets, loading and the stand-in."""

import os
import subprocess
import sys
import weakref

import numpy as np
import pytest

from hayakoe_wyoming.backends import host
from hayakoe_wyoming.errors import DeviceError, DownloadError, UnknownVoiceError
from tests.hub import Hub
from tests.models import repo_files
from tests.serving import eventually, flags, run
from tests.sound import STEADY, rms
from tests.voices import samples

NEURAL_RATE, BUILT_IN_RATE = 44100, 48000


def names(engine):
    return [offer.name for offer in engine.voices()]


def loaded(engine):
    return {voice.name for voice in engine.status().voices if voice.state == "loaded"}


def test_styles_speakers_and_presets_are_voices(make_engine):
    night = {"voice": "test-voice:Sad", "volume": 0.25, "speed": 0.9}
    engine = make_engine(presets={"夜": night})
    assert names(engine) == [
        *("test-voice", "test-voice:Happy", "test-voice:Sad"),
        *("seeded", "seeded:Happy", "seeded:second", "seeded:second:Happy"),
        *("open-jtalk-mei", "夜"),
    ]
    preset = engine.synthesize("おやすみ。", voice="夜", seed=1)
    assert np.array_equal(preset.samples, engine.synthesize("おやすみ。", seed=1, **night).samples)
    louder = engine.synthesize("おやすみ。", voice="夜", seed=1, volume=0.5)
    assert rms(louder) == pytest.approx(2 * rms(preset))


def test_a_speaker_changes_the_sound(engine):
    first, second, named = (
        engine.synthesize("あ", **speech, **STEADY).samples
        for speech in (
            {"voice": "seeded"},
            {"voice": "seeded:second"},
            {"voice": "seeded", "speaker": "second"},
        )
    )
    assert np.array_equal(second, named)
    assert not np.array_equal(first, second)


def test_the_default_style_applies_only_where_it_exists(make_engine):
    engine = make_engine(speech={"style": "Sad", "seed": 1})
    assert names(engine)[:3] == ["test-voice", "test-voice:Neutral", "test-voice:Happy"]
    assert engine.synthesize("はい。", voice="open-jtalk-mei").sentences
    with pytest.raises(UnknownVoiceError, match="Bored"):
        make_engine(speech={"style": "Bored"}).start_serving()
    with pytest.raises(UnknownVoiceError, match="Bored"):
        make_engine(speech={"style": "Bored"}).synthesize("はい。")


def test_a_request_keeps_its_voice_when_the_files_change(make_engine, own_setup):
    folder = samples.write(own_setup.data_dir / "voices" / "mine", samples.voice_files())

    def text():
        yield "はい。"
        (folder / "v.safetensors").write_bytes(b"being copied")
        yield '<prosody rate="fast">どうぞ。</prosody>'

    assert len(make_engine().synthesize(text(), voice="mine").sentences) == 2


def test_own_voices_appear_and_the_least_recent_is_unloaded(make_engine, own_setup):
    engine = make_engine(max_loaded_voices=1)
    engine.start_serving()
    speaking = engine.stream("一つ目です。" * 6)
    first = next(speaking)
    voice = weakref.ref(engine._roster.loader.loaded()["test-voice"].synthesizer)
    samples.write(own_setup.data_dir / "voices", {"私の 声.aivm": samples.aivm()})
    assert "私の 声" in names(engine)
    assert engine.synthesize("はい。", voice="私の 声").sentences
    assert loaded(engine) == {"私の 声"}
    assert voice() is not None
    assert sum(len(chunk.sentences) for chunk in [first, *speaking]) == 6
    eventually(lambda: voice() is None)


def test_checkpoints_of_equal_size_and_time_are_not_confused(make_engine, own_setup):
    for name, length in (("quick", 0), ("slow", 2)):
        weights = {"v.safetensors": samples.weights({"dp.proj.bias": np.float16([length])})}
        folder = samples.write(
            own_setup.data_dir / "voices" / name, samples.voice_files("", weights)
        )
        os.utime(folder / "v.safetensors", (1, 1))
    engine = make_engine()
    quick, slow = (engine.synthesize("こんにちは。", voice=n, seed=1) for n in ("quick", "slow"))
    assert slow.seconds > 1.5 * quick.seconds


def test_only_an_unnamed_voice_is_stood_in_for(make_engine, caplog):
    offline = {"source": "hf://owner/repo", "voices": []}
    assert make_engine(**offline).synthesize("はい。").sample_rate == BUILT_IN_RATE
    assert "open-jtalk-mei speaks in place of jvnv-F1-jp" in caplog.text
    with pytest.raises(DownloadError):
        make_engine(**offline).synthesize("はい。", voice="jvnv-F1-jp")


def test_a_server_speaks_while_it_retries_the_download(make_engine, source, monkeypatch, caplog):
    with Hub() as hub:
        hub.attach(monkeypatch)
        engine = make_engine(source="hf://owner/repo")
        engine.start_serving()
        eventually(lambda: "trying again later" in caplog.text)
        assert names(engine) == ["open-jtalk-mei"]
        assert engine.synthesize("はい。", voice="test-voice:Sad").sample_rate == BUILT_IN_RATE
        with pytest.raises(UnknownVoiceError):  # clients start no downloads
            engine.synthesize("はい。", voice="jvnv-M1-jp")

        hub.publish("owner/repo", repo_files(source))
        eventually(lambda: "test-voice" in names(engine))
        assert engine.synthesize("はい。").sample_rate == NEURAL_RATE


def test_a_server_waits_for_a_voice_that_is_only_loading(make_engine):
    engine = make_engine()
    engine.start_serving()
    assert engine.synthesize("はい。").sample_rate == NEURAL_RATE


def test_too_little_memory_gets_a_message_and_the_built_in_voice(make_engine, monkeypatch, caplog):
    monkeypatch.setattr(host, "available_memory", lambda: 50 << 20)
    with pytest.raises(DeviceError, match="this host has 50 MB"):
        make_engine().synthesize("はい。")
    engine = make_engine()
    engine.start_serving()
    assert engine.synthesize("はい。").sample_rate == BUILT_IN_RATE
    assert "this host has 50 MB" in caplog.text


def test_a_host_that_forbids_compiled_code_is_told_so(setup, tmp_path):
    forbid = "import ctypes; assert not ctypes.CDLL(None).prctl(65, 1, 0, 0, 0)"  # PR_SET_MDWE
    if subprocess.run([sys.executable, "-c", forbid], check=False).returncode:
        pytest.skip("needs Linux 6.3")
    say = ["say", "はい。", "-o", tmp_path / "out.wav", "--voice", "test-voice", *flags(setup)]
    result = run(*say, preexec_fn=lambda: exec(forbid), text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "MemoryDenyWriteExecute" in result.stderr
