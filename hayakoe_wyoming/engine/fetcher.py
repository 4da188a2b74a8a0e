"""Downloads voices in the background, and keeps trying until each has arrived."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.voices.store import Progress

_LOGGER = logging.getLogger(__name__)
_FIRST_RETRY_SECONDS = 2.0
_LAST_RETRY_SECONDS = 300.0
_LOGGED_STEPS = 10


@dataclass(frozen=True)
class Fetching:
    """How far a download is, or why its last try failed."""

    file: str = ""
    done_bytes: int = 0
    total_bytes: int = 0
    failure: str | None = None


class Fetcher:
    def __init__(self, fetch: Callable[[str, Progress], object]) -> None:
        self._fetch = fetch
        self._states: dict[str, Fetching] = {}
        self._stops: dict[str, threading.Event] = {}
        self._lock = threading.Lock()

    def start(self, name: str, then: Callable[[], None] = lambda: None) -> None:
        """Does nothing if that voice is already on its way."""
        with self._lock:
            if name in self._states:
                return
            self._states[name] = Fetching()
            stop = self._stops[name] = threading.Event()
        threading.Thread(target=self._run, args=(name, stop, then), daemon=True).start()

    def states(self) -> dict[str, Fetching]:
        with self._lock:
            return dict(self._states)

    def stop(self, name: str | None = None) -> None:
        """Ends the download of one voice, or of all."""
        with self._lock:
            for fetched, stop in self._stops.items():
                if name in (None, fetched):
                    stop.set()

    def _run(self, name: str, stop: threading.Event, then: Callable[[], None]) -> None:
        delay, reported = _FIRST_RETRY_SECONDS, None
        try:
            while not stop.is_set():
                try:
                    self._fetch(name, partial(self._report, name, stop))
                    break
                except HayakoeError as error:
                    self._states[name] = Fetching(failure=str(error))
                    if str(error) != reported:
                        _LOGGER.warning("%s is not ready; trying again later. %s", name, error)
                    reported = str(error)
                except _Stopped:
                    return
                stop.wait(delay)
                delay = min(delay * 2, _LAST_RETRY_SECONDS)
        finally:
            with self._lock:
                del self._states[name], self._stops[name]
        if not stop.is_set():
            then()

    def _report(self, name: str, stop: threading.Event, file: str, done: int, total: int) -> None:
        if stop.is_set():
            raise _Stopped
        before, self._states[name] = self._states[name], Fetching(file, done, total)
        step = max(total // _LOGGED_STEPS, 10 << 20)
        if before.file != file or before.done_bytes // step != done // step:
            _LOGGER.info("Downloading %s: %d of %d MB", file, done >> 20, total >> 20)


class _Stopped(Exception):
    pass
