"""Places that hold model files, and the folder kind of them."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError
from hayakoe_wyoming.voices import layout
from hayakoe_wyoming.voices.names import is_hidden

CHUNK_BYTES = 1 << 18
MAX_ENTRIES = 20_000
MAX_DEPTH = 4
CONNECT_SECONDS = 5
STALL_SECONDS = 30


@dataclass(frozen=True)
class File:
    size: int
    version: str  # differs when the content does
    sha256: str | None = None


class Source(ABC):
    """A place's files, as listed when it was opened. Failures are DownloadErrors."""

    def __init__(self, root: str, name: str, paths: Collection[str]) -> None:
        self.root = root  # a path or URI
        self.paths = paths
        self._name = name  # for a voice whose files lie at the root

    def voices(self) -> list[layout.Candidate]:
        return layout.find_voices(self.paths, self._name)

    def where(self, path: str) -> str:
        return self.root if path == "." else f"{self.root}/{path}"

    @abstractmethod
    def stat(self, path: str) -> File: ...

    @abstractmethod
    def read(self, path: str, offset: int) -> Iterator[bytes]: ...


class FolderSource(Source):
    """A folder, or one voice's file in it."""

    def __init__(self, path: Path) -> None:
        try:
            is_file = path.is_file()
            self.folder = path.parent if is_file else path
            self.files = _walk(self.folder, 0 if is_file else MAX_DEPTH)
        except OSError as error:
            raise DownloadError(
                f"The folder {path} cannot be read: {error.strerror}. "
                "Check the path; a Hugging Face repo is written hf://owner/repo."
            ) from error
        paths = layout.select(self.files, path.name) if is_file else self.files
        super().__init__(str(self.folder), self.folder.name, paths)

    def stat(self, path: str) -> File:
        return self.files[path]

    def read(self, path: str, offset: int) -> Iterator[bytes]:
        try:
            with (self.folder / path).open("rb") as file:
                file.seek(offset)
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise DownloadError(f"{self.where(path)} cannot be read: {error.strerror}.") from error


def too_many_files(where: object) -> DownloadError:
    return DownloadError(f"{where} holds over {MAX_ENTRIES} files. Name the voices' own folder.")


def _walk(root: Path, depth: int) -> dict[str, File]:
    """The model files under a folder. Runs for every request, hence os.scandir."""
    files, seen = {}, 0
    folders = [(str(root), "")]
    for folder, prefix in folders:
        try:
            with os.scandir(folder) as scan:
                entries = [entry for entry in scan if not is_hidden(entry.name)]
        except OSError:
            if not prefix:
                raise
            files[prefix + layout.UNREADABLE] = File(0, "")
            continue
        seen += len(entries)
        if seen > MAX_ENTRIES:
            raise too_many_files(root)
        for entry in entries:
            try:
                if entry.is_dir():
                    if prefix.count("/") < depth:
                        folders.append((entry.path, f"{prefix}{entry.name}/"))
                elif layout.is_model_file(entry.name) and entry.is_file():
                    status = entry.stat()
                    version = f"{status.st_mtime_ns} {status.st_ctime_ns}"
                    files[prefix + entry.name] = File(status.st_size, version)
            except OSError:
                continue  # a looping link, or deleted meanwhile
    return files
