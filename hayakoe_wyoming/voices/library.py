"""Every voice that this host has or can get."""

import dataclasses
import logging
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError, ModelError, UnknownVoiceError
from hayakoe_wyoming.voices.address import Address, open_source, parse_address
from hayakoe_wyoming.voices.bert import BertFiles, Berts, Runtime
from hayakoe_wyoming.voices.catalogue import BUILT_IN_VOICE, DEFAULT_SOURCE
from hayakoe_wyoming.voices.downloads import Downloads
from hayakoe_wyoming.voices.install import install, is_copy
from hayakoe_wyoming.voices.layout import Candidate, is_model_file
from hayakoe_wyoming.voices.names import name_fault, voice_name
from hayakoe_wyoming.voices.shelf import Scan, Shelf, merge
from hayakoe_wyoming.voices.source import Source
from hayakoe_wyoming.voices.store import Progress, Store
from hayakoe_wyoming.voices.voice import Voice

__all__ = ["BertFiles", "Library", "Progress", "Runtime", "Scan"]

_LOGGER = logging.getLogger(__name__)


class Library:
    """Thread-safe, and safe beside other processes that use the same data folder."""

    def __init__(
        self, data_dir: Path, source: str = DEFAULT_SOURCE, voices_dirs: Sequence[Path] = ()
    ) -> None:
        data_dir, address = data_dir.expanduser().absolute(), parse_address(source)
        self._added = Store(data_dir / "added")
        self._downloads = Downloads(data_dir / "downloads/voices", data_dir / "sources", address)
        self._berts = Berts(data_dir / "downloads/bert", address)
        named = [folder.expanduser().absolute() for folder in voices_dirs]
        if isinstance(address, Path):
            named.append(address)
        self._shelves = [
            Shelf(data_dir / "voices"),
            *(Shelf(folder, required=True) for folder in named),
            Shelf(self._added.folder, ours=True),
            self._downloads.shelf,
        ]
        self._lock = threading.Lock()
        self._logged: set[str] = set()

    def scan(self) -> Scan:
        """All that is on disk now. Never uses the network."""
        with self._lock:
            scan = merge([item for shelf in self._shelves for item in shelf.items()])
            messages = set(scan.problems.values())
            for message in sorted(messages - self._logged):
                _LOGGER.warning("%s", message)
            self._logged = messages
        return scan

    def fetch(self, name: str, progress: Progress | None = None) -> Voice:
        """The voice from disk, or else from the source."""
        name, scan = voice_name(name), self.scan()
        voice = scan.voices.get(name)
        if voice and not (self._downloads.holds(voice) and self._downloads.is_outdated(name)):
            return voice
        if name in scan.problems and not self._downloads.has(name):  # those are fetched again
            raise ModelError(scan.problems[name])
        if fault := name_fault(name):
            raise UnknownVoiceError(f"No voice to download is named {name[:80]!r}: {fault}.")
        try:
            self._downloads.fetch(name, progress)
        except (DownloadError, ModelError, UnknownVoiceError) as error:
            if not voice:
                raise
            _LOGGER.warning("Using the copy of %s from an earlier source: %s", name, error)
        return self._installed(name)

    def bert(self, runtime: Runtime) -> BertFiles | None:
        """BERT's files if they are on disk."""
        return self._berts.find(runtime)

    def fetch_bert(self, runtime: Runtime, progress: Progress | None = None) -> BertFiles:
        return self._berts.fetch(runtime, progress)

    def add(
        self, what: str, progress: Progress | None = None, runtime: Runtime = "onnx"
    ) -> list[Voice]:
        """Adds a voice by name, or every playable voice of a source, folder or file.

        If BERT for `runtime` is not on disk and that source has it, it comes too.
        """
        if not ("/" in what or is_model_file(what) or os.path.lexists(what)):
            return [self.fetch(what, progress)]
        address = parse_address(what)
        source, candidates = _survey(address)
        voices: dict[str, Voice] = {}
        failures = []
        for candidate in candidates:
            try:
                if candidate.name in voices:
                    raise ModelError(f"{source.where(candidate.location)} repeats a voice's name.")
                voices[candidate.name] = self._add(address, source, candidate, progress)
            except ModelError as error:
                failures.append(error)
        for failure in failures if voices else failures[1:]:
            _LOGGER.warning("Skipped: %s", failure)
        if not voices:
            raise failures[0]
        self._berts.adopt(runtime, source, progress)
        return list(voices.values())

    def add_upload(self, path: Path, name: str) -> Voice:
        """Copies the one voice in a temporary folder or .aivm file, under a name of choice."""
        try:
            source, candidates = _survey(path)
            if len(candidates) > 1 and candidates[1].files:
                raise ModelError(f"{path} holds several voices. Upload them one at a time.")
            candidate = dataclasses.replace(candidates[0], name=voice_name(name))
            return self._add(path, source, candidate, lambda *_: None)
        except ModelError as error:  # the temporary folder means nothing to the user
            folder = str(path if path.is_dir() else path.parent)
            message = str(error).replace(folder + os.sep, "").replace(folder, "The upload")
            raise ModelError(message) from error

    def remove(self, name: str) -> None:
        """Deletes what was downloaded or copied under this name, and nothing else."""
        name, scan = voice_name(name), self.scan()
        voice = scan.voices.get(name)
        if name == BUILT_IN_VOICE:
            raise ModelError(f"{name} is built in and cannot be removed.")
        may_be_ours = voice.removable if voice else not name_fault(name)
        if may_be_ours and (self._added.delete(name) | self._downloads.remove(name)):
            return
        if voice or name in scan.problems:
            raise ModelError(
                f"{voice.location if voice else name} is your own, and your files are never "
                "changed or deleted. Move or delete it yourself."
            )
        raise UnknownVoiceError(f"No voice named {name[:80]!r} is on disk.")

    def _add(
        self, address: Address, source: Source, candidate: Candidate, progress: Progress | None
    ) -> Voice:
        name = candidate.name
        if fault := name_fault(name):
            raise ModelError(f"{name[:80]!r} cannot name a voice: {fault}. Use another name.")
        with self._added.locked():
            voice = self.scan().voices.get(name)
            if voice and not self._downloads.holds(voice):  # it may be the only copy
                if is_copy(voice, source, candidate):
                    return voice
                raise ModelError(
                    f"Another voice is already named {name!r} ({voice.location}). "
                    "Remove that one, or rename the new one."
                )
            if isinstance(address, Path):
                install(self._added, source, candidate, str(address), progress)
                return self._installed(name)
        self._downloads.add(address, source, candidate, progress)
        return self._installed(name)

    def _installed(self, name: str) -> Voice:
        if voice := self.scan().voices.get(name):
            return voice
        raise DownloadError(f"{name} was removed as it arrived. Try again.")


def _survey(address: Address) -> tuple[Source, list[Candidate]]:
    if isinstance(address, Path) and not os.path.lexists(address):
        raise ModelError(
            f"There is no file or folder {address}. A Hugging Face repo is written hf://owner/repo."
        )
    source = open_source(address)
    if not (candidates := source.voices()):
        raise ModelError(
            f"{address} holds no voice. A voice is an .aivm file, or a folder with config.json, "
            "style_vectors.npy and a .safetensors file."
        )
    return source, candidates
