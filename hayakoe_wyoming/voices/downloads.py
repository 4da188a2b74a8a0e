"""Voices fetched from the Hub or S3, and the notes of where they can be fetched again."""

from pathlib import Path

from hayakoe_wyoming.errors import UnknownVoiceError
from hayakoe_wyoming.voices.address import Address, open_source, parse_address
from hayakoe_wyoming.voices.catalogue import DEFAULT_SOURCE
from hayakoe_wyoming.voices.install import install, note_origin, origin_of
from hayakoe_wyoming.voices.layout import Candidate
from hayakoe_wyoming.voices.shelf import Shelf
from hayakoe_wyoming.voices.source import Source
from hayakoe_wyoming.voices.store import Progress, Store
from hayakoe_wyoming.voices.voice import Voice


class Downloads:
    """Every name given to it has been checked."""

    def __init__(self, folder: Path, notes: Path, source: Address) -> None:
        self._store, self._notes, self._source = Store(folder), Store(notes), source
        self.shelf = Shelf(folder, ours=True)

    def holds(self, voice: Voice) -> bool:
        return voice.location.is_relative_to(self._store.folder)

    def has(self, name: str) -> bool:
        """Whether there is a download of this name, whole or damaged."""
        return any(item.name == name for item in self.shelf.items())

    def is_outdated(self, name: str) -> bool:
        """Whether users have named another repo or revision since a voice was fetched."""
        address = self._address(name)
        current = (DEFAULT_SOURCE, origin_of(self._store, name))
        return not isinstance(address, Path) and str(address) not in current

    def fetch(self, name: str, progress: Progress | None) -> None:
        address = self._address(name)
        source = open_source(address)
        candidates = source.voices()
        for candidate in candidates:
            if candidate.name == name:
                self._install(address, source, candidate, progress)
                return
        offer = ", ".join([each.name for each in candidates if each.files][:20]) or "none"
        raise UnknownVoiceError(f"{address} has no voice named {name!r}. It has: {offer}.")

    def add(
        self, address: Address, source: Source, candidate: Candidate, progress: Progress | None
    ) -> None:
        """Also notes the source among the backed-up files, for a host that is restored."""
        self._install(address, source, candidate, progress)
        with self._notes.locked(), self._notes.staged(candidate.name, ()) as stage:
            note_origin(stage, str(address))

    def remove(self, name: str) -> bool:
        noted = self._notes.delete(name)
        return self._store.delete(name) or noted

    def _address(self, name: str) -> Address:
        noted = origin_of(self._notes, name)
        return parse_address(noted) if noted else self._source

    def _install(
        self, address: Address, source: Source, candidate: Candidate, progress: Progress | None
    ) -> None:
        name, origin = candidate.name, str(address)
        with self._store.locked():  # whoever held the lock may have fetched it
            whole = [item.name for item in self.shelf.items() if isinstance(item, Voice)]
            if name not in whole or origin_of(self._store, name) != origin:
                install(self._store, source, candidate, origin, progress)
