"""The words in force: those of a file that may change, and those added in memory."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from hayakoe_wyoming.errors import DictionaryError
from hayakoe_wyoming.text.dictionary import document
from hayakoe_wyoming.text.dictionary.entry import Entry
from hayakoe_wyoming.text.dictionary.index import Index

_LOGGER = logging.getLogger(__name__)
_CLOCK_STEP_S = 2  # file systems may give two saves this close together the same time


class UserDictionary:
    """Follows `path`, which need not exist. Safe to share between threads."""

    def __init__(self, path: Path | None = None, words: Iterable[Entry] = ()) -> None:
        self.path = path
        self._added = {word.key: word for word in words}
        self._saved: list[Entry] = []
        self._problems: list[str] = []
        self._stamp: tuple[float, ...] | None = None
        self._content: bytes | None = b""
        self._index: Index | None = None
        self._lock = threading.Lock()

    def add(self, entry: Entry) -> None:
        """Use a word from now on, in place of any with its surface, without saving it."""
        with self._lock:
            self._added[entry.key] = entry
            self._index = None

    def entries(self) -> list[Entry]:
        return list(self._current().entries)

    def surfaces(self) -> frozenset[str]:
        """The same object for as long as nothing changes."""
        return self._current().surfaces

    def problems(self) -> list[str]:
        """What is wrong with the file as it is now."""
        self._current()
        return list(self._problems)

    def split(self, text: str) -> Iterator[str | Entry]:
        return self._current().split(text)

    def _current(self) -> Index:
        with self._lock:
            if self.path and self._may_have_changed(self.path):
                self._reload(self.path)
            if self._index is None:
                saved = [word for word in self._saved if word.key not in self._added]
                self._index = Index([*saved, *self._added.values()])
            return self._index

    def _may_have_changed(self, path: Path) -> bool:
        try:
            status = path.stat()
        except OSError:
            self._stamp = None
            return True
        last, stamp = self._stamp, (status.st_ino, status.st_size, status.st_ctime, status.st_mtime)
        self._stamp = stamp if abs(time.time() - status.st_ctime) > _CLOCK_STEP_S else None
        return stamp != last

    def _reload(self, path: Path) -> None:
        last, self._content = self._content, None
        try:
            self._content = document.read_bytes(path)
            if self._content == last:
                return
            items = document.parse(self._content, path.name)
        except DictionaryError as error:
            problems = [
                f"{error}; the words read before stay in use" if self._saved else str(error)
            ]
        else:
            problems = [item.problem for item in items if item.problem]
            self._saved = [item.entry for item in items if item.entry]
            self._index = None
        known = set(self._problems)
        for problem in problems:
            if problem not in known:
                _LOGGER.warning("%s", problem)
        self._problems = problems
