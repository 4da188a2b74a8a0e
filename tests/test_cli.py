import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tests.hub import Hub
from tests.models import repo_files
from tests.serving import flags, run
from tests.sound import read_wav
from tests.voices import samples


def output(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def test_say_from_an_argument_and_from_stdin(setup, make_engine, tmp_path):
    text, path = "はい。23.5℃です。", tmp_path / "out.wav"
    options = [
        *flags(setup),
        "--voice",
        "test-voice",
        "--style",
        "Sad",
        "--seed",
        7,
        "--threads",
        2,
    ]
    output("say", text, "-o", path, *options)
    piped = run("say", "-o", "-", *options, input=f"\ufeff{text}\r\n".encode())
    assert piped.stdout == path.read_bytes()
    wanted = make_engine().synthesize(text, style="Sad", seed=7)
    assert np.abs(read_wav(path)[0] - wanted.samples).max() < 1e-4


def test_a_preset_beats_the_file_and_a_flag_beats_the_preset(tmp_path):
    def seconds(*more):
        options = ["--config", tmp_path / "s.yaml", "--data-dir", tmp_path, "--voice", "slow"]
        output("say", "こんにちは。", "-o", tmp_path / "out.wav", *options, *more)
        return len(read_wav(tmp_path / "out.wav")[0]) / 48000

    (tmp_path / "s.yaml").write_text(
        "speed: 2\npresets: {slow: {voice: open-jtalk-mei, speed: 0.5}}"
    )
    assert seconds() > 1.5 * seconds("--speed", 1)


def test_say_speaks_offline_and_says_why(tmp_path):
    result = run("say", "はい。", "-o", tmp_path / "out.wav", "--data-dir", tmp_path)
    assert b"open-jtalk-mei speaks in place of jvnv-F1-jp" in result.stderr
    assert np.abs(read_wav(tmp_path / "out.wav")[0]).max() > 0.2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["はい", "--voice", "nobody"], "no voice named 'nobody'"),
        (["はい", "--voice", "test-voice", "--style", "Bored"], "no style or speaker 'Bored'"),
        (["はい", "--speed", "fast"], "speed must be a number"),
        (["はい", "--sped", "1"], "unrecognized arguments"),
        (["はい", "-o", "/no/such/folder/out.wav"], "/no/such/folder: No such file"),
        (['はい。<break time="1h"/>', "--voice", "open-jtalk-mei"], "1h"),
        ([], "not UTF-8"),
    ],
)
def test_a_failure_is_one_line_and_keeps_the_earlier_file(setup, tmp_path, arguments, cause):
    (path := tmp_path / "out.wav").write_bytes(b"earlier")
    result = run("say", "-o", path, *flags(setup), *arguments, input="あ".encode("shift_jis"))
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode
    assert cause in line
    assert path.read_bytes() == b"earlier"


def test_read_gives_a_line_for_each_line_with_no_model(tmp_path):
    lines = output("read", "--data-dir", tmp_path, input="雨です。はい！\n\n07:05".encode())
    assert lines == "アメデス。ハイ！\n\nシチジゴフン\n"
    assert output("read", "三つ目と四つ目", "--data-dir", tmp_path) == "ミッツメトヨッツメ\n"
    assert output("read", "--accent", "雨です", "--data-dir", tmp_path) == "ア'メデス\n"


def test_the_dictionary_commands(tmp_path):
    here, there = ["--data-dir", tmp_path / "here"], ["--data-dir", tmp_path / "there"]
    output("dictionary", "add", "東", "あずま", "--accent", 1, *here)
    (tmp_path / "export.json").write_text(output("dictionary", *here, "export"), encoding="utf-8")
    assert "Imported 1" in output("dictionary", "import", tmp_path / "export.json", *there)
    assert output("read", "--accent", "東", *there) == "ア'ズマ\n"
    output("dictionary", "remove", "東", *there)
    assert "東" not in output("dictionary", *there)


def test_the_voice_commands(own_setup, tmp_path):
    def states():
        listed = json.loads(output("voices", "--json", *flags(own_setup)))
        return {voice["name"]: voice["state"] for voice in listed}

    samples.write(tmp_path, {"まお.aivm": samples.aivm()})
    assert "Added まお" in output("voices", "add", tmp_path / "まお.aivm", *flags(own_setup))
    assert states().items() >= {"まお": "ready", "jvnv-F1-jp": "available"}.items()
    assert "CC BY-SA 4.0" in output("voices", *flags(own_setup))
    output("voices", "remove", "まお", *flags(own_setup))
    assert "まお" not in states()


def test_download_prepares_for_offline_use(source, tmp_path):
    with Hub() as hub:
        hub.publish("owner/repo", repo_files(source))
        options = ["--source", "hf://owner/repo", "--voice", "test-voice", "--data-dir", tmp_path]
        assert output("download", *options, env=os.environ | hub.env()) == "Ready: test-voice.\n"
    result = run("say", "はい。", "-o", tmp_path / "out.wav", *options)
    assert b"Preparing" not in result.stderr
    assert read_wav(tmp_path / "out.wav")[1] == 44100


def test_bench_reports_in_plain_words(setup):
    report = output("bench", *flags(setup), "--voice", "test-voice")
    assert report.startswith("test-voice, with ONNX Runtime")
    assert "times as fast as it is played" in report


def test_speaking_on_the_cpu_imports_no_heavy_library(setup):
    program = """
import sys
from hayakoe_wyoming import Engine, Setup
with Engine(Setup(["test-voice"], sys.argv[1], source=sys.argv[2], device="cpu")) as engine:
    engine.synthesize("はい。")
print(sys.modules.keys() & {"torch", "transformers", "onnx", "pyworld", "huggingface_hub"})"""
    command = [sys.executable, "-c", program, setup.data_dir, setup.source]
    assert subprocess.check_output(command) == b"set()\n"
