"""One settings record, from flags or from a YAML or JSON file. Both have the same names."""

import json
import os
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, cast

import yaml

from hayakoe_wyoming.engine.options import (
    SPEECH_OPTIONS,
    Option,
    Speech,
    options_of,
    unknown_option,
)
from hayakoe_wyoming.engine.setup import SETUP_OPTIONS, Setup
from hayakoe_wyoming.errors import HayakoeError, SettingsError
from hayakoe_wyoming.text.dictionary import Entry

_MAX_BYTES = 1 << 20
_URI = Option(str, "tcp://127.0.0.1:10200", "tcp://HOST:PORT, unix://PATH or stdio://")
_TOKEN_VARIABLE = "HAYAKOE_HTTP_TOKEN"
_HTTP = Option(str, None, "HOST:PORT for the page and the HTTP API")
_HTTP_TOKEN = Option(str, None, f"what HTTP clients must send; or set ${_TOKEN_VARIABLE}")
_HTTP_INGRESS = Option(bool, False, "accept only Home Assistant's ingress proxy, with no token")
_ZEROCONF = Option(bool, False, "announce the server to Home Assistant over mDNS")
_DEBUG = Option(bool, False, "log more, spoken text included")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_PLURALS = {"voice": "voices", "voices_dir": "voices_dirs"}
_COLLECTIONS = ("voices", "voices_dirs", "data_dir", "presets", "style_pause_scales", "words")
_WORD = {
    "surface": Option(str, "", ""),
    "reading": Option(str, "", ""),
    "accent": Option(int, None, "", 0, 300),
    "priority": Option(int, 5, "", 0, 10),
}


@dataclass(frozen=True)
class Settings:
    setup: Setup = field(default_factory=Setup)
    uri: Annotated[str, _URI] = _URI.default
    http: Annotated[str | None, _HTTP] = None
    http_token: Annotated[str | None, _HTTP_TOKEN] = field(default=None, repr=False)
    http_ingress: Annotated[bool, _HTTP_INGRESS] = False
    zeroconf: Annotated[bool, _ZEROCONF] = False
    debug: Annotated[bool, _DEBUG] = False


SERVER_OPTIONS = options_of(Settings)


def load_settings(
    path: Path | None, flags: Mapping[str, object], defaults: Mapping[str, object] | None = None
) -> Settings:
    """Flags win over the environment, and that over the file, whose paths start at its folder."""
    values = _checked(defaults or {}, Path())
    if path:
        try:
            values |= _checked(_read(path), path.parent)
            _assembled(values)
        except HayakoeError as error:
            raise SettingsError(f"{path}: {error}") from error
    environment = {"http_token": os.environ.get(_TOKEN_VARIABLE)}
    return _assembled(values | _checked({**environment, **flags}, Path()))


def _assembled(values: Mapping[str, Any]) -> Settings:
    speech = cast(Speech, {name: v for name, v in values.items() if name in SPEECH_OPTIONS})
    server = {name: v for name, v in values.items() if name in SERVER_OPTIONS}
    setup = {name: v for name, v in values.items() if name not in speech and name not in server}
    return Settings(Setup(speech=speech, **setup), **server)


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so a voice named `no` or `007` keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise SettingsError(f"line {key.start_mark.line + 1} sets {key.value} again.")
            seen.add(key.value)
        return mapping


def _read(path: Path) -> object:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise SettingsError(f"it is over {_MAX_BYTES >> 20} MiB.")
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".json":
            return json.loads(text, object_pairs_hook=_each_once)
        return yaml.load(text, _Loader) or {}
    except OSError as error:
        raise SettingsError(f"{error.strerror}.") from error
    except UnicodeError as error:
        raise SettingsError("it is not UTF-8. Save it as UTF-8.") from error
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        cause = str(error).replace('in "<unicode string>", ', "")
        raise SettingsError(" ".join(cause.split())) from error


def _checked(document: object, folder: Path) -> dict[str, Any]:
    fields = _fields(document, "The file").items()
    given = _each_once((_PLURALS.get(name, name), value) for name, value in fields)
    collections = {name: given.pop(name) for name in _COLLECTIONS if name in given}
    values = _options(given, SERVER_OPTIONS | SETUP_OPTIONS | SPEECH_OPTIONS, _COLLECTIONS)
    if "source" in values and "://" not in values["source"]:
        values["source"] = str(_path(values["source"], folder, "source"))
    for name, value in collections.items():
        match name:
            case "data_dir":
                values[name] = _path(value, folder, name)
            case "voices_dirs":
                values[name] = [_path(item, folder, name) for item in _listed(value)]
            case "voices":
                values[name] = [_text(item, name) for item in _listed(value)]
            case "words":
                values[name] = [_word(item) for item in _listed(value)]
            case "presets":
                values[name] = {key: _preset(key, item) for key, item in _presets(value).items()}
            case "style_pause_scales":
                scales = _named(value, name).items()
                values[name] = {style: _number(scale) for style, scale in scales}
    return values


def _options(
    given: Mapping[str, object], options: Mapping[str, Option], others: tuple[str, ...] = ()
) -> dict[str, Any]:
    values = {}
    for name, value in given.items():
        if name not in options:
            raise unknown_option(name, [*options, *others])
        typed = _text(value, name) if options[name].kind is str else _number(value)
        if options[name].kind is bool:
            typed = _SWITCH.get(str(value).strip().lower(), value)
        values[name] = options[name].checked(name, typed)
    return values


def _presets(value: object) -> dict[str, object]:
    """The add-on's options cannot have free keys, so a list of maps with a `name` works too."""
    if not isinstance(value, list):
        return _named(value, "presets")
    presets: dict[str, object] = {}
    for item in value:
        fields = _fields(item, "A preset")
        name = _text(fields.pop("name", ""), "A preset's name")
        if not name or name in presets:
            raise SettingsError(f"Each preset needs a name of its own, not {name!r}.")
        presets[name] = fields
    return presets


def _preset(name: str, value: object) -> dict[str, Any]:
    try:
        return _options(_fields(value, "It"), SPEECH_OPTIONS)
    except SettingsError as error:
        raise SettingsError(f"Preset {name}: {error}") from error


def _word(value: object) -> Entry:
    fields = _options(_fields(value, "A word"), _WORD)
    return Entry(fields.pop("surface", ""), fields.pop("reading", ""), **fields)


def _fields(value: object, what: str) -> dict[str, object]:
    """Empty values count as left out."""
    return _each_once(
        (name.lower().replace("-", "_"), item)
        for name, item in _named(value, what).items()
        if item not in (None, "", "null", "~")
    )


def _each_once(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    values = {}
    for name, value in pairs:
        if name in values:
            raise SettingsError(f"{name} is set twice.")
        values[name] = value
    return values


def _named(value: object, what: str) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise SettingsError(f"{what} must be lines of `name: value`, with a space after the colon.")
    return {str(name).strip(): item for name, item in value.items()}


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _text(value: object, name: str) -> str:
    if not isinstance(value, str | int | float):
        raise SettingsError(f"{name} must be text, not a list or a table.")
    return str(value).strip()


def _number(value: object) -> object:
    """What is no number is left for the option's own check to name."""
    if isinstance(value, str):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(unicodedata.normalize("NFKC", value))
    return value


def _path(value: object, folder: Path, name: str) -> Path:
    return folder / Path(_text(value, name)).expanduser()
