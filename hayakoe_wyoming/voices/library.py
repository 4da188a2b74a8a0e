"""Every voice that this host has or can get."""

import dataclasses
import logging
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError, ModelError, UnknownVoiceError
from hayakoe_wyoming.voices.address import Address, open_source, parse_address
from hayakoe_wyoming.voices.bert import BertFiles, Berts, Runtime
from hayakoe_wyoming.voices.catalogue import BUILT_IN_VOICE, DEFAULT_SOURCE
from hayakoe_wyoming.voices.install import install, is_copy, origin_of
from hayakoe_wyoming.voices.layout import Candidate, is_model_file
from hayakoe_wyoming.voices.names import check_name, name_fault, voice_name
from hayakoe_wyoming.voices.shelf import Problem, Shelf
from hayakoe_wyoming.voices.source import FolderSource, Listing, Source
from hayakoe_wyoming.voices.store import Progress, Store
from hayakoe_wyoming.voices.voice import Voice

_LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scan:
    voices: dict[str, Voice]
    problems: dict[str, str]  # by voice name, or by path where the name is another voice's


class Library:
    """Thread-safe, and safe beside other processes that use the same data folder."""

    def __init__(
        self, data_dir: Path, source: str = DEFAULT_SOURCE, voices_dirs: Sequence[Path] = ()
    ) -> None:
        data_dir = data_dir.expanduser().absolute()
        self._source = parse_address(source)
        self._downloads = Store(data_dir / "downloads" / "voices")
        self._added = Store(data_dir / "added")
        self._berts = Berts(data_dir / "downloads" / "bert", self._source)
        named = [folder.expanduser().absolute() for folder in voices_dirs]
        if isinstance(self._source, Path):
            named.append(self._source)
        self._shelves = [  # of two voices with one name, the earlier is used
            Shelf(data_dir / "voices"),
            *(Shelf(folder, required=True) for folder in named),
            Shelf(self._added.folder, ours=True),
            Shelf(self._downloads.folder, ours=True),
        ]
        self._lock = threading.Lock()
        self._logged: set[str] = set()

    def scan(self) -> Scan:
        """All that is on disk now. Never uses the network."""
        with self._lock:
            scan = _merge([item for shelf in self._shelves for item in shelf.items()])
            messages = set(scan.problems.values())
            for message in sorted(messages - self._logged):
                _LOGGER.warning("%s", message)
            self._logged = messages
        return scan

    def fetch(self, name: str, progress: Progress | None = None) -> Voice:
        """The voice from disk, or else from the source."""
        name = voice_name(name)
        scan = self.scan()
        address = self._remembered_source(name) or self._source
        voice = scan.voices.get(name)
        if voice and not self._is_outdated(voice, address):
            return voice
        if name in scan.problems and not (self._downloads.folder / name).exists():
            raise ModelError(scan.problems[name])
        try:
            return self._download(name, address, progress)
        except (DownloadError, UnknownVoiceError) as error:
            if not voice:
                raise
            _LOGGER.warning("Using the copy of %s from an earlier source: %s", name, error)
            return voice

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
        address = parse_address(what)
        if isinstance(address, Path) and not _is_path(what):
            return [self.fetch(what, progress)]
        source, listing, candidates = _survey(address)
        voices, failures = [], []
        for candidate in candidates:
            try:
                voices.append(self._add(address, source, listing, candidate, progress))
            except ModelError as error:
                failures.append(error)
        for failure in failures[0 if voices else 1 :]:
            _LOGGER.warning("Skipped: %s", failure)
        if not voices:
            raise failures[0]
        self._berts.adopt(runtime, source, listing, progress)
        return voices

    def add_upload(self, path: Path, name: str) -> Voice:
        """Copies the one voice in a temporary folder or .aivm file, under a name of choice."""
        source, listing, candidates = _survey(path)
        if len(candidates) > 1 and candidates[1].files:
            raise ModelError("The upload holds several voices. Upload them one at a time.")
        candidate = dataclasses.replace(candidates[0], name=voice_name(name))
        try:
            return self._add(path, source, listing, candidate, lambda *_: None)
        except ModelError as error:  # the temporary folder means nothing to the user
            message = str(error).replace(listing.root + os.sep, "")
            raise ModelError(message.replace(listing.root, "The upload")) from error

    def remove(self, name: str) -> None:
        """Deletes what was downloaded or copied under this name, and nothing else."""
        name = voice_name(name)
        if not name_fault(name):
            deleted = [store.delete(name) for store in (self._downloads, self._added)]
            if self._remembered_source(name):
                self._source_note(name).unlink(missing_ok=True)
                return
            if any(deleted):
                return
        scan = self.scan()
        if name == BUILT_IN_VOICE:
            raise ModelError(f"{name} is built in and cannot be removed.")
        if name in scan.voices or name in scan.problems:
            where = scan.voices[name].location if name in scan.voices else name
            raise ModelError(
                f"{where} is your own, and your files are never changed or deleted. "
                "Move or delete it yourself."
            )
        raise UnknownVoiceError(f"No voice named {name!r} is on disk.")

    def _download(self, name: str, address: Address, progress: Progress | None) -> Voice:
        if fault := name_fault(name):
            raise UnknownVoiceError(f"{name[:80]!r} cannot name a voice to download: {fault}.")
        source = open_source(address)
        listing = source.listing()
        candidates = listing.voices()
        for candidate in candidates:
            if candidate.name == name:
                return self._install_download(address, source, listing, candidate, progress)
        names = [candidate.name for candidate in candidates if candidate.files]
        offer = ", ".join(names[:20]) or "none"
        raise UnknownVoiceError(f"{address} has no voice named {name!r}. It has: {offer}.")

    def _add(
        self,
        address: Address,
        source: Source,
        listing: Listing,
        candidate: Candidate,
        progress: Progress | None,
    ) -> Voice:
        name = candidate.name
        check_name(name)
        with self._added.locked():
            voice = self.scan().voices.get(name)
            # A download may be replaced; anything else may be the only copy.
            if voice and not self._is_download(voice):
                is_local = isinstance(source, FolderSource) and candidate.files
                if is_local and is_copy(voice, Path(listing.root), candidate):
                    return voice
                raise ModelError(
                    f"Another voice is already named {name!r} ({voice.location}). "
                    "Remove that one, or rename the new one."
                )
            if isinstance(source, FolderSource):
                install(self._added, source, listing, candidate, str(address), progress)
                return self._installed(name)
        voice = self._install_download(address, source, listing, candidate, progress)
        with self._added.locked():
            self._source_note(name).parent.mkdir(exist_ok=True)
            self._source_note(name).write_text(str(address), encoding="utf-8")
        return voice

    def _install_download(
        self,
        address: Address,
        source: Source,
        listing: Listing,
        candidate: Candidate,
        progress: Progress | None,
    ) -> Voice:
        name, origin = candidate.name, str(address)
        with self._downloads.locked():  # whoever held the lock may have fetched it
            if name not in self.scan().voices or origin_of(self._downloads, name) != origin:
                install(self._downloads, source, listing, candidate, origin, progress)
        return self._installed(name)

    def _installed(self, name: str) -> Voice:
        if voice := self.scan().voices.get(name):
            return voice
        raise DownloadError(f"{name} was removed as it arrived. Try again.")

    def _source_note(self, name: str) -> Path:
        """Lies among the backed-up files, so that a restored host can fetch the voice again."""
        return self._added.folder / ".sources" / name

    def _remembered_source(self, name: str) -> Address | None:
        if name_fault(name) or not self._source_note(name).is_file():
            return None
        text = self._source_note(name).read_text(encoding="utf-8")
        return parse_address(text) if text else None

    def _is_download(self, voice: Voice) -> bool:
        return voice.location.is_relative_to(self._downloads.folder)

    def _is_outdated(self, voice: Voice, address: Address) -> bool:
        """Whether users have since named another repo or revision for a downloaded voice."""
        return (
            self._is_download(voice)
            and not isinstance(address, Path)
            and str(address) not in (DEFAULT_SOURCE, origin_of(self._downloads, voice.name))
        )


def _is_path(text: str) -> bool:
    """Whether text that is no link stands for a file or folder, and not for a voice's name."""
    return "/" in text or os.sep in text or is_model_file(text) or os.path.lexists(text)


def _survey(address: Address) -> tuple[Source, Listing, list[Candidate]]:
    if isinstance(address, Path) and not os.path.lexists(address):
        raise ModelError(
            f"There is no file or folder {address}. A Hugging Face repo is written hf://owner/repo."
        )
    source = open_source(address)
    listing = source.listing()
    if not (candidates := listing.voices()):
        raise ModelError(
            f"{address} holds no voice. A voice is an .aivm file, or a folder with config.json, "
            "style_vectors.npy and a .safetensors file."
        )
    return source, listing, candidates


def _merge(items: Sequence[Voice | Problem]) -> Scan:
    voices: dict[str, Voice] = {}
    faults = [item for item in items if isinstance(item, Problem)]
    for voice in items:
        if isinstance(voice, Voice):
            first = voices.setdefault(voice.name, voice)
            if not voice.removable and first.fingerprint != voice.fingerprint:
                message = f"{voice.location} is hidden by {first.location}. Rename one of them."
                faults.append(Problem(voice.name, voice.location, message))
    problems = {}
    for fault in faults:
        key = str(fault.location) if fault.name in voices or fault.name in problems else fault.name
        problems[_encodable(key)] = _encodable(fault.message)
    return Scan(voices, problems)


def _encodable(text: str) -> str:
    """File names need not be UTF-8, but logs and replies must."""
    return text.encode(errors="replace").decode()
