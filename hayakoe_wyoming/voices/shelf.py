"""The voices in one folder, read again only when their files change."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError, ModelError
from hayakoe_wyoming.voices.layout import Candidate
from hayakoe_wyoming.voices.names import check_name
from hayakoe_wyoming.voices.source import FolderSource, Listing
from hayakoe_wyoming.voices.voice import Voice, read_voice


@dataclass(frozen=True)
class Problem:
    name: str
    location: Path
    message: str


class Shelf:
    """Not thread-safe."""

    def __init__(self, folder: Path, *, ours: bool = False, required: bool = False) -> None:
        self.folder, self.ours, self._required = folder, ours, required
        self._listing: Listing | None = None
        self._items: dict[object, Voice | Problem] = {}

    def items(self) -> list[Voice | Problem]:
        if not self._required and not self.folder.exists():
            return []
        try:
            listing = FolderSource(self.folder).listing()
        except DownloadError as error:
            return [Problem(str(self.folder), self.folder, str(error))]
        if listing != self._listing:
            known, self._items = self._items, {}
            for candidate in listing.voices():
                key = (candidate, *(listing.files[path] for path in candidate.files))
                self._items[key] = known.get(key) or self._read(candidate, Path(listing.root))
            self._listing = listing
        return list(self._items.values())

    def _read(self, candidate: Candidate, root: Path) -> Voice | Problem:
        location = root / candidate.location
        if candidate.fault:
            return Problem(candidate.name, location, f"{location} {candidate.fault}")
        try:
            check_name(candidate.name)
            return dataclasses.replace(read_voice(location, candidate.name), removable=self.ours)
        except ModelError as error:
            return Problem(candidate.name, location, str(error))
