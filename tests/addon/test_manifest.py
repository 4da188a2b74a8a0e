import json
import tomllib
from pathlib import Path, PurePath

import pytest
import yaml

from hayakoe_wyoming.engine.options import SPEECH_OPTIONS
from hayakoe_wyoming.engine.setup import SETUP_OPTIONS
from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.settings import SERVER_OPTIONS, load_settings
from hayakoe_wyoming.voices.catalogue import DEFAULT_VOICE

ROOT = Path(__file__).parents[2]


def read(name):
    return yaml.safe_load((ROOT / name).read_text(encoding="utf-8"))


MANIFEST = read("config.yaml")
SCHEMA = MANIFEST["schema"]


@pytest.fixture
def load(tmp_path):
    def load(**changes):
        (tmp_path / "options.json").write_text(json.dumps(MANIFEST["options"] | changes))
        return load_settings(tmp_path / "options.json", {})

    return load


def test_the_supervisor_finds_one_manifest_and_no_build_file():
    visible = [p for p in ROOT.iterdir() if p.is_dir() and not p.name.startswith(".")]
    paths = [*ROOT.iterdir(), *(path for folder in visible for path in folder.rglob("*"))]
    paths += (ROOT / ".github").rglob("build.*")  # these are looked for in hidden folders too
    named = (path for path in paths if path.name.startswith(("config.", "build.")))
    assert [p for p in named if p.suffix in (".yaml", ".yml", ".json")] == [ROOT / "config.yaml"]


def test_the_version_is_the_package_s():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert MANIFEST["version"] == project["version"]


def test_no_port_is_opened_to_the_network():
    assert MANIFEST["ports"] == {"10200/tcp": None}
    assert "host_network" not in MANIFEST


def test_backups_leave_out_only_what_can_be_made_again():
    data = PurePath("/data/apps/data", f"1a2b3c4d_{MANIFEST['slug']}")
    again = ["downloads", "prepared"]
    kept = ["dictionary.yaml", "options.json", "sources", "added/downloads", "voices/prepared"]
    globs = MANIFEST["backup_exclude"]
    assert [name for name in again + kept if any(map((data / name).match, globs))] == again


def test_the_default_options_are_the_program_s_defaults(load):
    setup = load().setup
    assert setup.voices == [DEFAULT_VOICE]
    assert setup.speech == {name: SPEECH_OPTIONS[name].default for name in setup.speech}


def test_each_option_is_a_setting_with_the_same_range():
    options = SPEECH_OPTIONS | SETUP_OPTIONS | SERVER_OPTIONS
    for name, rule in [*SCHEMA.items(), *SCHEMA["presets"][0].items()]:
        if name not in ("voices", "words", "presets", "name"):
            option = options[name]
            limits = f"({option.low},{option.high})" if option.high else ""
            assert rule.removesuffix("?") == option.kind.__name__ + limits


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_option_and_port_has_its_text(language):
    texts = read(f"translations/{language}.yaml")
    assert texts["configuration"].keys() == SCHEMA.keys()
    assert texts["network"].keys() == MANIFEST["ports"].keys()
    for name in ("words", "presets"):
        assert texts["configuration"][name]["fields"].keys() == SCHEMA[name][0].keys()


def test_words_and_presets_are_read_from_lists(load):
    words = [{"surface": "早声", "reading": "はやこえ", "accent": 0}]
    setup = load(words=words, presets=[{"name": "夜", "volume": 0.4, "voice": ""}]).setup
    assert [(word.surface, word.accent) for word in setup.words] == [("早声", 0)]
    assert setup.presets == {"夜": {"volume": 0.4}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sped": 1}, "Did you mean speed"),
        ({"presets": [{"name": "夜", "volum": 1}]}, "Preset 夜.*Did you mean volume"),
        ({"presets": [{"speed": 1}]}, "needs a name"),
        ({"presets": [{"name": "夜"}, {"name": " 夜"}]}, "name of its own, not '夜'"),
        ({"words": [{"surface": "早声", "reading": "早声"}]}, "reading of '早声'"),
    ],
)
def test_a_mistake_in_the_options_is_named(load, changes, cause):
    with pytest.raises(SettingsError, match=cause):
        load(**changes)
