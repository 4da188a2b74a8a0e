"""The Python API."""

import logging
import math
from collections.abc import AsyncGenerator, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self, Unpack

from hayakoe_wyoming.backends.choice import choose_backend
from hayakoe_wyoming.backends.host import usable_cores
from hayakoe_wyoming.engine.cache import Cache
from hayakoe_wyoming.engine.casting import Casting, Offer
from hayakoe_wyoming.engine.intake import Text
from hayakoe_wyoming.engine.options import Speech, checked_speech
from hayakoe_wyoming.engine.performance import perform
from hayakoe_wyoming.engine.planner import Workshop
from hayakoe_wyoming.engine.reading import Reader
from hayakoe_wyoming.engine.result import Audio
from hayakoe_wyoming.engine.roster import Roster
from hayakoe_wyoming.engine.scheduler import Scheduler
from hayakoe_wyoming.engine.setup import Setup
from hayakoe_wyoming.engine.status import Status, status
from hayakoe_wyoming.engine.threads import run_in_background
from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.text.segment import Direction
from hayakoe_wyoming.text.utterance import Utterance
from hayakoe_wyoming.voices.library import Library
from hayakoe_wyoming.voices.voice import Voice

_LOGGER = logging.getLogger(__name__)
_WARM_UP = "準備ができましたので、どうぞ。"
_STUCK_SECONDS = 300.0


class Engine:
    """Speaks Japanese. Any number of threads and event loops may share one."""

    def __init__(self, setup: Setup | None = None) -> None:
        self.setup = setup = setup or Setup()
        data_dir, cores = Path(setup.data_dir).expanduser().absolute(), usable_cores()
        threads = setup.threads or math.ceil(cores)
        self._backend = choose_backend(setup.device, setup.backend, threads, data_dir / "prepared")
        self.library = Library(data_dir, setup.source, [*map(Path, setup.voices_dirs)])
        self._reader = Reader(setup)
        self.dictionary = self._reader.front_end.dictionary
        self._roster = Roster(self.library, self._backend, setup.max_loaded_voices)
        self._has_spoken = False
        self._workshop = Workshop(
            self._reader.front_end,
            ThreadPoolExecutor(1, "reading"),
            Casting(setup, self._roster),
            Scheduler(self._backend.workers, cores),
            Cache(setup.cache_mb),
        )

    def synthesize(self, text: Text, **speech: Unpack[Speech]) -> Audio:
        return Audio.joined(self.stream(text, **speech))

    def stream(self, text: Text, **speech: Unpack[Speech]) -> Generator[Audio, None, None]:
        """Audio as it becomes ready. `text` may be pieces that are still arriving."""
        return run_in_background(self.astream(text, **speech))

    def astream(self, text: Text, **speech: Unpack[Speech]) -> AsyncGenerator[Audio, None]:
        """As `stream`. Close the generator if you stop early; that stops the work."""
        self._has_spoken = True
        return perform(self._workshop, text, checked_speech(speech))

    def read(self, text: str) -> list[Utterance]:
        """The words, kana and pitch that `text` would be spoken with."""
        return self._reader.read(text)

    def voices(self) -> list[Offer]:
        """Every voice, style and preset that is ready to speak, the default first."""
        return self._workshop.casting.offers()

    def is_working(self) -> bool:
        """False if a synthesis worker is dead or stuck."""
        return self._workshop.scheduler.is_working(_STUCK_SECONDS)

    def status(self) -> Status:
        return status(self._backend, self._roster, self.is_working())

    def start_serving(self) -> None:
        """Fetches and loads in the background, with the built-in voice standing in meanwhile."""
        _LOGGER.info("Speaking with %s", self._backend.description)
        self._roster.serve(self._workshop.casting.wanted(), self._warm_up)
        self._workshop.casting.check_settings()

    def prepare(self, *names: str) -> list[str]:
        """Downloads and prepares voices for use offline: by default those set up or on disk."""
        on_disk = self.library.scan().voices
        wanted = list(dict.fromkeys(names or [*self._workshop.casting.wanted(), *on_disk]))
        for name in wanted:
            if files := self._roster.fetch(name):
                self._roster.loader.load(*files)
        return wanted

    def fetch_in_background(self, name: str) -> None:
        """`status` tells how it goes."""
        self._roster.fetcher.start(name)

    def add_voices(self, name_or_source: str) -> list[Voice]:
        """Copies or downloads; `prepare` then makes them ready, or their first use does."""
        return self.library.add(name_or_source, runtime=self._backend.runtime)

    def remove_voice(self, name: str) -> None:
        self._roster.fetcher.stop(name)
        self.library.remove(name)
        self._roster.loader.unload(name)
        self._backend.tidy()

    def close(self) -> None:
        self._roster.fetcher.stop()
        self._workshop.scheduler.close()
        self._workshop.reader.shutdown()
        for name in self._roster.loader.loaded():
            self._roster.loader.unload(name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _warm_up(self) -> None:
        """Loads the default voice, pages it in and measures the host, unless a client has."""
        try:
            with suppress(CancelledError, RuntimeError):  # closed meanwhile
                role = self._workshop.casting.role(Speech(), Direction())
                _LOGGER.info("Ready to speak as %s", role.about.name)
                if not self._has_spoken:
                    self.synthesize(_WARM_UP)
        except HayakoeError as error:
            _LOGGER.warning("%s", error)
