"""What an engine is set up with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path

from hayakoe_wyoming.engine.options import (
    SPEECH_OPTIONS,
    Option,
    Speech,
    checked_speech,
    options_of,
)
from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.text.dictionary import Entry
from hayakoe_wyoming.voices.catalogue import DEFAULT_SOURCE

_SOURCE = Option(str, DEFAULT_SOURCE, "where voices come from: hf://OWNER/REPO, s3:// or a folder")
_DEVICE = Option(str, "auto", "auto, cpu, cuda or cuda:N")
_BACKEND = Option(str, "auto", "auto, onnx or torch")
_THREADS = Option(int, None, "CPU threads, if not all that this process may use", 1, 256)
_CACHE = Option(int, 64, "megabytes of spoken sentences to keep; 0 for none", 0, 65536)
_LOADED = Option(int, 2, "how many voices stay loaded", 1, 64)


@dataclass(frozen=True)
class Setup:
    voices: Sequence[str] = ()  # to be fetched; the first is the default
    data_dir: Path = field(default_factory=lambda: user_data_path("hayakoe-wyoming"))
    voices_dirs: Sequence[Path] = ()
    source: Annotated[str, _SOURCE] = _SOURCE.default
    device: Annotated[str, _DEVICE] = _DEVICE.default
    backend: Annotated[str, _BACKEND] = _BACKEND.default
    threads: Annotated[int | None, _THREADS] = _THREADS.default
    cache_mb: Annotated[int, _CACHE] = _CACHE.default
    max_loaded_voices: Annotated[int, _LOADED] = _LOADED.default
    speech: Speech = field(default_factory=Speech)
    presets: Mapping[str, Speech] = field(default_factory=dict)
    style_pause_scales: Mapping[str, float] = field(default_factory=dict)
    words: Sequence[Entry] = ()

    def __post_init__(self) -> None:
        for name, option in SETUP_OPTIONS.items():
            option.checked(name, getattr(self, name))
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", self.device):
            raise SettingsError(f"device must be {_DEVICE.help}, not {self.device!r}.")
        if self.backend not in ("auto", "onnx", "torch"):
            raise SettingsError(f"backend must be {_BACKEND.help}, not {self.backend!r}.")
        if isinstance(self.voices, str) or "voice" in checked_speech(self.speech):
            raise SettingsError("Give the default voice as the first in the list `voices`.")
        for name, preset in self.presets.items():
            try:
                voice = (checked_speech(preset).get("voice") or name).partition(":")[0]
                if ":" in name:
                    raise SettingsError("Its name may not have a colon, which sets off a style.")
                if voice != name and voice in self.presets:
                    raise SettingsError(f"Its voice must be a voice, and {voice} is a preset.")
            except SettingsError as error:
                raise SettingsError(f"Preset {name}: {error}") from error
        for style, scale in self.style_pause_scales.items():
            SPEECH_OPTIONS["pause_scale"].checked(f"The pause scale of {style}", scale)

    @property
    def dictionary_path(self) -> Path:
        return Path(self.data_dir).expanduser() / "dictionary.yaml"


SETUP_OPTIONS = options_of(Setup)
