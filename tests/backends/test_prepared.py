import shutil
import subprocess

import pytest

from hayakoe_wyoming.errors import ModelError
from tests.serving import COMMAND, eventually, flags, run
from tests.voices import samples


def voice_folders(setup):
    return sorted((setup.data_dir / "prepared").glob("voice-*"))


def test_a_missing_tensor_is_named_and_other_voices_go_on(make_engine, own_setup):
    name = "flow.flows.2.enc.ffn_layers.3.conv_1.bias"
    broken = {"v.safetensors": samples.weights({name: None})}
    samples.write(own_setup.data_dir / "voices", samples.voice_files("broken", broken))
    engine = make_engine()
    with pytest.raises(ModelError, match=name):
        engine.synthesize("はい。", voice="broken")
    assert "broken" not in [offer.name for offer in engine.voices()]
    assert engine.synthesize("はい。").sentences


@pytest.mark.parametrize("name", ["flow.weights", "decoder.o"])
def test_damaged_graphs_are_prepared_again(make_engine, own_setup, name):
    for folder in voice_folders(own_setup):
        content = (folder / name).read_bytes()
        (folder / name).unlink()
        (folder / name).write_bytes(content[: len(content) // 2])
    assert make_engine().synthesize("はい。").sentences


def test_a_changed_voice_replaces_its_graphs_and_a_deleted_one_loses_them(make_engine, own_setup):
    before, folder = voice_folders(own_setup), own_setup.data_dir / "voices" / "mine"
    engine = make_engine(cache_mb=8)
    samples.write(folder, samples.voice_files())
    normal = engine.synthesize("こんにちは。", voice="mine", seed=1)
    slow = {"dp.proj.bias": samples.safetensors.numpy.load(samples.WEIGHTS)["dp.proj.bias"] + 1}
    samples.write(folder, {"v_s2.safetensors": samples.weights(slow)})
    assert engine.synthesize("こんにちは。", voice="mine", seed=1).seconds > 1.4 * normal.seconds
    assert len(voice_folders(own_setup)) == len(before) + 1

    shutil.rmtree(folder)
    engine._backend.tidy()
    assert voice_folders(own_setup) == before


def test_a_kill_during_preparation_leaves_nothing_in_use(own_setup, tmp_path):
    prepared = own_setup.data_dir / "prepared"
    shutil.rmtree(prepared)
    say = ["say", "はい。", "-o", str(tmp_path / "out.wav"), "--voice", "test-voice"]
    with subprocess.Popen([*COMMAND, *say, *flags(own_setup)]) as process:
        eventually(lambda: list(prepared.glob(".partial/*/text.weights")))
        process.kill()
    assert not voice_folders(own_setup)
    assert run(*say, *flags(own_setup)).returncode == 0
    assert not list(prepared.glob(".partial/*"))
