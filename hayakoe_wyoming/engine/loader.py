"""Loads voices on first use, and unloads the one least recently used."""

import logging
import threading
from dataclasses import dataclass, field
from time import monotonic
from weakref import WeakValueDictionary

from hayakoe_wyoming.backends.base import Backend, Synthesizer
from hayakoe_wyoming.engine.pace import Pace
from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.voices.bert import BertFiles
from hayakoe_wyoming.voices.voice import Voice

_LOGGER = logging.getLogger(__name__)
_RETRY_SECONDS = 10.0  # a failed load can be slow, and must not hold up every request
_REMEMBERED_SECONDS = 300.0


@dataclass(eq=False)
class Loaded:
    key: str  # changes whenever its sound may
    synthesizer: Synthesizer
    pace: Pace = field(default_factory=Pace)


class Loader:
    def __init__(self, backend: Backend, most_loaded: int) -> None:
        self._backend = backend
        self._most_loaded = most_loaded
        self._recent: dict[str, Loaded] = {}  # by name, the most recent last
        # Whoever is speaking holds the voice, so it lives on until then and is found here.
        self._alive: WeakValueDictionary[str, Loaded] = WeakValueDictionary()
        self._failures: dict[str, tuple[float, HayakoeError]] = {}
        self._loading = threading.Lock()
        self._bookkeeping = threading.Lock()

    def load(self, voice: Voice, bert: BertFiles) -> Loaded:
        # A fingerprint tells versions of one file apart, not files: two may share size and time.
        key = f"{voice.location} {voice.fingerprint} {bert.fingerprint}"
        if (loaded := self._alive.get(key)) is None:
            with self._loading:
                loaded = self._alive.get(key) or self._load(key, voice, bert)
        with self._bookkeeping:
            self._make_room(voice.name)
            self._recent[voice.name] = loaded
        return loaded

    def loaded(self) -> dict[str, Loaded]:
        with self._bookkeeping:
            return dict(self._recent)

    def unload(self, name: str) -> None:
        with self._bookkeeping:
            self._recent.pop(name, None)

    def failure(self, voice: Voice) -> HayakoeError | None:
        """Why its last load failed, if that was lately: the cause may have passed."""
        failed_at, error = self._failures.get(voice.fingerprint, (0, None))
        return error if monotonic() < failed_at + _REMEMBERED_SECONDS else None

    def _load(self, key: str, voice: Voice, bert: BertFiles) -> Loaded:
        started = monotonic()
        failure = self._failures.get(voice.fingerprint)
        if failure and started < failure[0] + _RETRY_SECONDS:
            raise _without_traceback(failure[1])
        with self._bookkeeping:
            self._make_room(voice.name)
        try:
            loaded = self._alive[key] = Loaded(key, self._backend.load(voice, bert))
        except HayakoeError as error:
            self._failures[voice.fingerprint] = monotonic(), _without_traceback(error)
            raise
        self._failures.pop(voice.fingerprint, None)
        _LOGGER.debug("Loaded %s in %.1f s", voice.name, monotonic() - started)
        return loaded

    def _make_room(self, name: str) -> None:
        self._recent.pop(name, None)
        while len(self._recent) >= self._most_loaded:
            del self._recent[next(iter(self._recent))]


def _without_traceback(error: HayakoeError) -> HayakoeError:
    """A kept traceback would keep a half-loaded voice in memory."""
    return type(error)(*error.args)
