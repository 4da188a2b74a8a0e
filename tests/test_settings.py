import json
from pathlib import Path

import pytest

from hayakoe_wyoming import Entry
from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.settings import load_settings

FILE = """\
# 夜は静かに
voices: [no, "007"]
source: models
speed: 1.2
pause-scale: "２"
style:
presets:
  night: {voice: "no:Sad", volume: .4}
style_pause_scales: {Sad: 1.5}
words:
  - {surface: 東, reading: あずま, accent: 1}
"""


def load(tmp_path, content, name="settings.yaml", **flags):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(tmp_path / name, flags)


@pytest.mark.parametrize("content", [FILE, "\ufeff" + FILE.replace("\n", "\r\n")])
def test_a_file_as_people_type_it(tmp_path, content):
    setup = load(tmp_path, content).setup
    assert setup.voices == ["no", "007"]
    assert setup.source == str(tmp_path / "models")
    assert setup.speech == {"speed": 1.2, "pause_scale": 2}
    assert setup.presets == {"night": {"voice": "no:Sad", "volume": 0.4}}
    assert setup.style_pause_scales == {"Sad": 1.5}
    assert setup.words == [Entry("東", "あずま", 1)]


def test_flags_win_over_json(tmp_path):
    content = json.dumps({"voice": "a", "speed": 2, "threads": 3, "seed": None}, indent="\t")
    setup = load(tmp_path, content, "options.json", speed="0.5", data_dir="here").setup
    assert (setup.voices, setup.threads, setup.speech) == (["a"], 3, {"speed": 0.5})
    assert setup.data_dir == Path("here")


def test_the_default_stays_on_this_host(tmp_path):
    assert load(tmp_path, "# nothing yet\n").uri == "tcp://127.0.0.1:10200"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sped: 1", "no option 'sped'. Did you mean speed?"),
        ("speed: 1,2", "speed must be a number from 0.25 to 4, not '1,2'"),
        ("speed: 1\nspeed: 2", "line 2 sets speed again"),
        ("voice: a\nvoices: [b]", "voices is set twice"),
        ("noise-w: 1\nnoise_w: 0", "noise_w is set twice"),
        ("presets: {a: {speed: 2}, b: {voice: a}}", "a is a preset"),
        ("presets: {'22:00': {speed: 2}}", "may not have a colon"),
        ("speed:1.2", "a space after the colon"),
        ("threads: 1.5", "threads must be a whole number"),
        ("device: gpu", "device must be auto, cpu"),
        ("voices: [a\nspeed: 1", "line 2"),
        ("presets: {night: {volum: 1}}", "Preset night: There is no option 'volum'"),
        ("style_pause_scales: {Sad: slow}", "pause scale of Sad"),
        ("words: [{surface: 東}]", "needs a reading"),
        ("voice: 声".encode("shift_jis"), "not UTF-8"),
        pytest.param("a: " + "[" * 5000, "recursion", id="deep"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(SettingsError) as error:
        load(tmp_path, content)
    assert cause in str(error.value)
    assert str(error.value).startswith(str(tmp_path / "settings.yaml"))
    assert "\n" not in str(error.value)
