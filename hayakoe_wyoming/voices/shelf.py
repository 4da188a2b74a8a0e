"""The voices in folders, read again only when their files change."""

import dataclasses
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError, ModelError
from hayakoe_wyoming.voices.layout import Candidate
from hayakoe_wyoming.voices.names import name_fault
from hayakoe_wyoming.voices.source import File, FolderSource
from hayakoe_wyoming.voices.voice import Voice, read_voice


@dataclass(frozen=True)
class Problem:
    name: str
    location: Path
    message: str
    may_pass: bool = False  # without any change to the files, as when a network drive returns


@dataclass(frozen=True)
class Scan:
    voices: dict[str, Voice]
    problems: dict[str, str]  # by voice name, or by path where the name is another voice's


class Shelf:
    """One folder. Voices in one that is `ours` may be removed; a `required` one must exist."""

    def __init__(self, folder: Path, *, ours: bool = False, required: bool = False) -> None:
        self._folder, self._ours, self._required = folder, ours, required
        self._lock = threading.Lock()
        self._files: dict[str, File] = {}
        self._candidates: list[Candidate] = []
        self._items: dict[object, Voice | Problem] = {}

    def items(self) -> list[Voice | Problem]:
        if not self._required and not os.path.lexists(self._folder):
            return []
        with self._lock:
            try:
                source = FolderSource(self._folder)
            except DownloadError as error:
                return [Problem(str(self._folder), self._folder, str(error))]
            if source.files != self._files:
                self._files, self._candidates = source.files, source.voices()
            known, self._items = self._items, {}
            for candidate in self._candidates:
                key = (candidate, *map(source.stat, candidate.files))
                item = known.get(key)
                if item is None or (isinstance(item, Problem) and item.may_pass):
                    item = self._read(candidate, source.folder / candidate.location)
                self._items[key] = item
            return list(self._items.values())

    def _read(self, candidate: Candidate, location: Path) -> Voice | Problem:
        name = candidate.name
        if candidate.fault:
            return Problem(name, location, f"{location} {candidate.fault}")
        if fault := name_fault(name):
            return Problem(name, location, f"{location} has an unusable name: {fault}. Rename it.")
        try:
            return dataclasses.replace(read_voice(location, name), removable=self._ours)
        except ModelError as error:
            return Problem(name, location, str(error), isinstance(error.__cause__, OSError))


def merge(items: Sequence[Voice | Problem]) -> Scan:
    """Of two voices with one name, the earlier is used."""
    voices: dict[str, Voice] = {}
    faults = [item for item in items if isinstance(item, Problem)]
    for voice in items:
        if isinstance(voice, Voice):
            first = voices.setdefault(voice.name, voice)
            if not voice.removable and first.fingerprint != voice.fingerprint:
                message = f"{voice.location} is hidden by {first.location}. Rename one of them."
                faults.append(Problem(voice.name, voice.location, message))
    problems: dict[str, str] = {}
    for fault in faults:
        key = str(fault.location) if fault.name in voices or fault.name in problems else fault.name
        problems[_encodable(key)] = _encodable(fault.message)
    return Scan(voices, problems)


def _encodable(text: str) -> str:
    """File names need not be UTF-8, but logs and replies must."""
    return text.encode(errors="replace").decode()
