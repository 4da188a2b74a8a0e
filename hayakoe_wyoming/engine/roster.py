"""The voices that an engine has, and what stands in while one cannot be had."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hayakoe_wyoming.backends.base import Backend
from hayakoe_wyoming.backends.open_jtalk.voice import OpenJTalkVoice
from hayakoe_wyoming.engine.fetcher import Fetcher
from hayakoe_wyoming.engine.loader import Loaded, Loader
from hayakoe_wyoming.errors import (
    DeviceError,
    DownloadError,
    HayakoeError,
    ModelError,
    UnknownVoiceError,
)
from hayakoe_wyoming.voices.bert import BertFiles
from hayakoe_wyoming.voices.catalogue import BUILT_IN_TERMS, BUILT_IN_VOICE, Terms
from hayakoe_wyoming.voices.library import Library
from hayakoe_wyoming.voices.store import Progress
from hayakoe_wyoming.voices.voice import Voice

_LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True)
class BuiltIn:
    """Describes the built-in voice as `Voice` does the others."""

    name: str = BUILT_IN_VOICE
    label: str = "Open JTalk メイ"
    terms: Terms = BUILT_IN_TERMS
    styles: Mapping[str, int] = field(default_factory=lambda: {"Neutral": 0})
    speakers: Mapping[str, int] = field(default_factory=lambda: {BUILT_IN_VOICE: 0})


BUILT_IN = BuiltIn()


class Roster:
    """Until `serve` is called, a voice is downloaded when it is asked for."""

    def __init__(self, library: Library, backend: Backend, most_loaded: int) -> None:
        self.library = library
        self.loader = Loader(backend, most_loaded)
        self.fetcher = Fetcher(self.fetch)
        self._runtime = backend.runtime
        self._built_in = Loaded(BUILT_IN_VOICE, OpenJTalkVoice())
        self._wanted: list[str] | None = None
        self._warned: dict[str, str] = {}

    @property
    def is_serving(self) -> bool:
        return self._wanted is not None

    def serve(self, wanted: list[str], when_default_arrives: Callable[[], None]) -> None:
        """From now on, downloads happen only in the background, and clients cannot start any."""
        self._wanted = wanted
        for name in wanted:
            if name == wanted[0]:
                self.fetcher.start(name, when_default_arrives)
            else:
                self.fetcher.start(name)

    def fetch(self, name: str, progress: Progress | None = None) -> tuple[Voice, BertFiles] | None:
        if name == BUILT_IN_VOICE:
            return None
        return self.library.fetch(name, progress), self.library.fetch_bert(self._runtime, progress)

    def ready(self) -> dict[str, Voice | BuiltIn]:
        """The voices that can speak without a download."""
        voices = self.library.scan().voices
        if voices and not self._bert_for(next(iter(voices))):
            voices = {}
        working = {name: voice for name, voice in voices.items() if not self.loader.failure(voice)}
        return {**working, BUILT_IN_VOICE: BUILT_IN}

    def get(self, name: str, *, is_named: bool) -> tuple[Voice | BuiltIn, Loaded]:
        """The built-in voice stands in, unless the caller should hear of the failure instead."""
        try:
            if files := self._on_disk(name) if self.is_serving else self.fetch(name):
                loaded = self.loader.load(*files)
                self._warned.pop(name, None)
                return files[0], loaded
        except HayakoeError as error:
            if self._wanted is None:
                is_excused = not is_named
            else:
                is_excused = name in self._wanted or isinstance(error, DownloadError | DeviceError)
            if not is_excused:
                raise
            if self._warned.get(name) != str(error):
                _LOGGER.warning("%s speaks in place of %s. %s", BUILT_IN_VOICE, name, error)
            self._warned[name] = str(error)
        return BUILT_IN, self._built_in

    def _on_disk(self, name: str) -> tuple[Voice, BertFiles] | None:
        if name == BUILT_IN_VOICE:
            return None
        scan = self.library.scan()
        voice = scan.voices.get(name)
        if voice and (bert := self._bert_for(name)):
            return voice, bert
        if name in scan.problems:
            raise ModelError(scan.problems[name])
        fetching = self.fetcher.states().get(name)
        if voice or fetching:
            raise DownloadError((fetching and fetching.failure) or "It is still being downloaded.")
        raise UnknownVoiceError(
            f"There is no voice {name[:80]!r}. The voices are {', '.join(self.ready())}."
        )

    def _bert_for(self, name: str) -> BertFiles | None:
        """A voice that users copied in is of no use until BERT is here too."""
        bert = self.library.bert(self._runtime)
        if not bert and self.is_serving and not self.fetcher.states():
            self.fetcher.start(name)
        return bert
